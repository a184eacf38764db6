//! Chooses a back end for each definition.
//!
//! Ingot's own takes what it can, unless the level wants libLLVM's code for the function. That is decided by what the
//! function is and how often it runs, never by a share of the program, so an edit moves no other function.

use super::kernels;
use crate::config::Config;
use crate::engine::{Analysis, Code, Program, View};
use crate::session::Session;
use ingot_bitcode::analysis::LoopTree;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, Body, GlobalId, Name};
use ingot_bitcode::stable::{Decoder, Encodable, Encoder};
use ingot_codegen::{Choice, Declaration, Heat, Level, Obstacle, Screen, Subject};
use rayon::prelude::*;

/// Why each global goes to libLLVM. `None` for one that does not, or is no definition.
pub type Obstacles = Vec<Option<Obstacle>>;

/// The screen is the same for all links that share a cache, so it is no part of the key.
struct Assess<'a> {
    screen: &'a dyn Screen,
    triple: &'a str,
}

impl Encodable for Assess<'_> {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.triple.to_owned());
    }

    fn read(_: &mut Decoder<'_>) -> Option<Self> {
        None
    }
}

struct Assessment {
    obstacle: Option<Obstacle>,
    has_loop: bool,
    has_kernels: bool,
}

encodable!(struct Assessment { obstacle, has_loop, has_kernels });

impl Assess<'_> {
    fn screen(&self, view: &View<'_>, id: GlobalId, body: Option<&Body>) -> Option<Obstacle> {
        let declarations = |id| {
            let declared = view.interface(id);
            Declaration { name: declared.name, attributes: declared.attributes }
        };
        let global = &view.interface(id).clone().map_body(drop);
        let subject = Subject {
            context: view.context,
            layout: view.layout,
            triple: self.triple,
            id,
            global,
            declarations: &declarations,
        };
        self.screen.definition(subject, body).err()
    }
}

impl Analysis for Assess<'_> {
    type Output = Assessment;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, Code { body, cfg, .. }: &Code) -> Assessment {
        let loops = LoopTree::new(cfg);
        let obstacle = self.screen(view, id, Some(body));
        if loops.is_empty() {
            return Assessment { obstacle, has_loop: false, has_kernels: false };
        }
        Assessment { obstacle, has_loop: true, has_kernels: kernels::matter(view, body, cfg, &loops) }
    }
}

pub fn choose(program: &Program<'_>, session: &mut Session<'_>, screen: Option<&dyn Screen>) -> Obstacles {
    let config = session.config;
    let Some(screen) = screen.filter(|_| config.backend != Choice::Llvm) else {
        return vec![Some(Obstacle::Option); program.len()];
    };
    let modules = (0..program.sources.len() as u32).into_par_iter();
    let sources: Vec<Option<Obstacle>> = modules.map(|module| screen_module(program, screen, module)).collect();
    let judge = |id: GlobalId| {
        if !program.facts(id).live || !program.interface(id).is_definition() {
            return None;
        }
        let assess = Assess { screen, triple: &program.source(id).header.triple };
        let beforehand =
            sources[program.origin(id).0 as usize].or(program.facts(id).pinned.then_some(Obstacle::Assembly));
        if beforehand.is_some() || !program.interface(id).has_body() {
            return beforehand.or_else(|| assess.screen(&program.view(), id, None));
        }
        let Some(assessment) = program.analyze(id, &assess) else { return Some(Obstacle::Instruction) };
        assessment.obstacle.or_else(|| preference(program, config, id, &assessment))
    };
    let mut obstacles: Obstacles = (0..program.len()).into_par_iter().map(GlobalId::new).map(judge).collect();
    if config.fuel.is_some() {
        session.start_step("codegen");
        for id in program.functions() {
            if obstacles[id.index()].is_none() && !session.may_change(program, id) {
                obstacles[id.index()] = Some(Obstacle::Fuel);
            }
        }
    }
    obstacles
}

/// The answer is cached, because it takes the module's debug info, which a relink otherwise leaves unread.
fn screen_module(program: &Program<'_>, screen: &dyn Screen, module: u32) -> Option<Obstacle> {
    let context = program.context;
    let source = &program.sources[module as usize];
    if !source.version_bindings.is_empty() {
        return Some(Obstacle::Assembly);
    }
    let ask = || {
        let mut header = source.header.clone();
        let units = context.name("llvm.dbg.cu");
        for (_, nodes) in header.named_metadata.iter_mut().filter(|(name, _)| *name == units) {
            *nodes = program.compile_units(module).to_vec();
        }
        screen.module(context, &header).err()
    };
    let Some(cache) = program.cache() else { return ask() };
    let key = (0, cache.key(context, "screen").put(&cache.contents(module)).put(&source.header).fingerprint());
    cache.find(context, module, key, |entry| entry.get()).unwrap_or_else(|| {
        let obstacle = ask();
        cache.add(context, module, key, |entry| {
            entry.put(&obstacle);
        });
        obstacle
    })
}

/// Why libLLVM should have a function that either could compile.
fn preference(program: &Program<'_>, config: &Config, id: GlobalId, assessment: &Assessment) -> Option<Obstacle> {
    let attributes = program.function_attributes(id);
    if config.backend == Choice::Ingot
        || matches!(config.level, Level::O0 | Level::O1)
        || attributes.has_any(&[Attr::OptimizeNone, Attr::OptimizeForDebugging])
    {
        return None;
    }
    // At `-O3` size is not the aim, though a library may ask for it in its cold code, as Rust's does.
    let is_small = config.level != Level::O3 && attributes.has_any(&[Attr::MinSize, Attr::OptimizeForSize]);
    if config.level == Level::Os || is_small {
        return Some(Obstacle::Level);
    }
    let has_profile = program.interface(id).attachment(Name::PROF).is_some();
    // What is called seldom may still run long.
    let is_cold = match program.facts(id).heat {
        Heat::Failing => true,
        Heat::Cold => has_profile || !assessment.has_loop,
        Heat::Once => !assessment.has_loop,
        Heat::Normal => false,
        Heat::Hot => return Some(Obstacle::Hot),
    };
    match () {
        _ if is_cold => None,
        _ if config.level == Level::O3 => Some(Obstacle::Level),
        _ if assessment.has_kernels => Some(Obstacle::Loop),
        _ => None,
    }
}

/// Counts each back end's share for `--time`, and notes it for the explanations.
pub fn report(program: &Program<'_>, session: &mut Session<'_>, obstacles: &[Option<Obstacle>]) {
    let mut shares: Vec<(Option<Obstacle>, usize)> = Vec::new();
    for id in program.functions() {
        let obstacle = obstacles[id.index()];
        let length = program.summary(id).map_or(0, |summary| summary.length as usize);
        session.remarks.compiled(id, obstacle.map(Obstacle::reason));
        match shares.iter_mut().find(|share| share.0 == obstacle) {
            Some(share) => share.1 += length,
            None => shares.push((obstacle, length)),
        }
    }
    for (obstacle, length) in shares {
        session.reporter.count(obstacle.map_or("instructions for Ingot's back end", Obstacle::counter), length);
    }
}
