//! Types and function names in C's inside-out syntax, such as `void (*f(int))(char)`.
//!
//! A type is peeled into layers down to its base. The base is written first and then the layers from the innermost out,
//! where a function or an array encloses all those outside it.

use super::{Printer, ScopeId};
use crate::itanium::tree::{Id, Modifier, Node, Signature};

#[derive(Clone, Copy)]
enum Layer<'t> {
    Name(Id),
    Modifier(Modifier),
    Function(&'t Signature),
    Array(Option<Id>),
}

/// Outermost first, each with the scope that it was met in.
type Layers<'t> = Vec<(Layer<'t>, ScopeId)>;

impl<'t> Printer<'t> {
    pub(super) fn declaration(&mut self, id: Id) -> Option<()> {
        let scope = self.scope;
        let depth = self.path.len();
        let mut layers = Layers::new();
        let base = self.peel(id, &mut layers)?;
        if let Some(base) = base {
            self.node(base)?;
        }
        // What was peeled no longer encloses what is printed, but each layer still counts towards the depth.
        self.path.truncate(depth);
        self.path.resize(depth + layers.len(), id);
        self.layers(&layers, base.is_some())?;
        self.scope = scope;
        Some(())
    }

    /// Returns the base, which a function without a result type lacks, and leaves the printer in the scope of that.
    fn peel(&mut self, mut id: Id, layers: &mut Layers<'t>) -> Option<Option<Id>> {
        loop {
            id = match self.tree[id] {
                Node::Encoding(name, signature) => {
                    layers.push((Layer::Name(name), self.scope));
                    self.open_scope_of(name);
                    signature
                }
                Node::Function(ref signature) => {
                    layers.push((Layer::Function(signature), self.scope));
                    let Some(result) = signature.result else { return Some(None) };
                    result
                }
                // The qualifiers of an array are those of its elements.
                Node::Array { bound, element } => {
                    let position = layers.len() - last_qualifiers(layers).count();
                    layers.insert(position, (Layer::Array(bound), self.scope));
                    layers[position + 1..].reverse();
                    element
                }
                Node::Modified(kind @ (Modifier::Reference | Modifier::RvalueReference), inner) => {
                    let (kind, inner) = self.collapse(id, kind, inner)?;
                    layers.push((Layer::Modifier(kind), self.scope));
                    inner
                }
                Node::Modified(modifier, inner) => {
                    if !last_qualifiers(layers).any(|present| present == modifier) {
                        layers.push((Layer::Modifier(modifier), self.scope));
                    }
                    inner
                }
                Node::TemplateParameter(index) if self.lambda_head.is_none() => {
                    let (argument, scope) = self.argument(index)?;
                    self.scope = scope;
                    argument
                }
                _ => return Some(Some(id)),
            };
            self.enter(id)?;
        }
    }

    fn open_scope_of(&mut self, mut name: Id) {
        while let Node::Local(_, entity) = self.tree[name] {
            name = entity;
        }
        if let Node::Template(_, arguments) = &self.tree[name] {
            self.open_scope(arguments);
        }
    }

    /// A reference to a reference is one reference, and an lvalue one if either is.
    fn collapse(&mut self, reference: Id, kind: Modifier, inner: Id) -> Option<(Modifier, Id)> {
        let mut referent = inner;
        if let Node::TemplateParameter(index) = self.tree[inner]
            && self.lambda_head.is_none()
        {
            self.return_to_first_scope(reference, inner);
            referent = self.argument(index)?.0;
        }
        Some(match self.tree[referent] {
            Node::Modified(Modifier::Reference, target) => (Modifier::Reference, target),
            Node::Modified(Modifier::RvalueReference, target) => (kind, target),
            _ => (kind, inner),
        })
    }

    /// A substitution can carry `T&` into another function's signature, where GNU gives it its first meaning.
    fn return_to_first_scope(&mut self, reference: Id, parameter: Id) {
        let Some(&(_, scope)) = self.first_scopes.iter().find(|&&(known, _)| known == parameter) else {
            self.first_scopes.push((parameter, self.scope));
            return;
        };
        let ancestors = &self.path[..self.path.len() - 1];
        if !ancestors.contains(&parameter) && !ancestors.contains(&reference) {
            self.scope = scope;
        }
    }

    /// `follows_base` is false inside the parentheses of another layer.
    fn layers(&mut self, mut layers: &[(Layer<'t>, ScopeId)], follows_base: bool) -> Option<()> {
        while let Some((&(layer, scope), outer)) = layers.split_last() {
            self.scope = scope;
            match layer {
                Layer::Name(name) => self.node(name)?,
                Layer::Modifier(modifier) => self.modifier(modifier)?,
                Layer::Function(signature) => {
                    if follows_base {
                        self.write(" ");
                    }
                    return self.function(signature, outer);
                }
                Layer::Array(bound) => return self.array(bound, outer),
            }
            layers = outer;
        }
        Some(())
    }

    fn modifier(&mut self, modifier: Modifier) -> Option<()> {
        match modifier {
            Modifier::Pointer => self.write("*"),
            Modifier::Reference => self.write("&"),
            Modifier::RvalueReference => self.write("&&"),
            Modifier::Qualifier(text) => self.write(text),
            Modifier::Suffix(suffix) => self.enclosed(" ", &[suffix], "")?,
            Modifier::MemberOf(class) => self.enclosed(if self.last == '(' { "" } else { " " }, &[class], "::*")?,
        }
        Some(())
    }

    fn function(&mut self, signature: &Signature, outer: &[(Layer<'t>, ScopeId)]) -> Option<()> {
        let scope = self.scope;
        let nearest =
            outer.iter().rev().find_map(|&(layer, _)| if let Layer::Modifier(it) = layer { Some(it) } else { None });
        if let Some(modifier) = nearest {
            let is_symbol = matches!(modifier, Modifier::Pointer | Modifier::Reference | Modifier::RvalueReference);
            let is_tight = self.last == ' ' || is_symbol && matches!(self.last, '(' | '*');
            self.write(if is_tight { "(" } else { " (" });
        }
        self.layers(outer, false)?;
        if nearest.is_some() {
            self.write(")");
        }
        self.scope = scope;
        self.enclosed("(", &signature.parameters, ")")?;
        for &qualifier in &signature.qualifiers {
            self.node(qualifier)?;
        }
        Some(())
    }

    fn array(&mut self, bound: Option<Id>, outer: &[(Layer<'t>, ScopeId)]) -> Option<()> {
        let scope = self.scope;
        match outer.last() {
            None => self.write(" "),
            Some((Layer::Array(_), _)) => self.layers(outer, false)?,
            Some(_) => {
                self.write(" (");
                self.layers(outer, false)?;
                self.write(") ");
            }
        }
        self.scope = scope;
        self.enclosed("[", bound.as_slice(), "]")
    }
}

/// The qualifiers that apply directly to what is peeled next.
fn last_qualifiers(layers: &Layers<'_>) -> impl Iterator<Item = Modifier> {
    layers.iter().rev().map_while(|&(layer, _)| match layer {
        Layer::Modifier(qualifier @ Modifier::Qualifier(_)) => Some(qualifier),
        _ => None,
    })
}
