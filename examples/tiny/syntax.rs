//! The language: functions of 64-bit integers, each one expression.
//!
//!     program    = { "fn" name "(" names ")" "=" expression }
//!     expression = "if" expression "then" expression "else" expression | operand { operator operand }
//!     operand    = number | name | name "(" expressions ")" | "(" expression ")"

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<", "="], &["+", "-"], &["*", "/", "%"]];

pub struct Function<'a> {
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    pub body: Expression<'a>,
}

pub enum Expression<'a> {
    Number(i64),
    Parameter(&'a str),
    Call(&'a str, Vec<Self>),
    Binary(&'a str, Box<[Self; 2]>),
    If(Box<[Self; 3]>),
}

pub fn parse(text: &str) -> Result<Vec<Function<'_>>, String> {
    let mut parser = Parser(text.lines().flat_map(tokens).rev().collect());
    std::iter::from_fn(|| (!parser.0.is_empty()).then(|| parser.function())).collect()
}

/// A `#` starts a comment.
fn tokens(line: &str) -> Vec<&str> {
    let mut rest = line.split('#').next().unwrap_or_default().trim();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let (token, after) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// The tokens that are left, last first.
struct Parser<'a>(Vec<&'a str>);

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.pop_if(|next| *next == token).is_some()
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what}, found {}", self.0.last().unwrap_or(&"the end"))
    }

    fn expect(&mut self, token: &str) -> Result<&mut Self, String> {
        if self.eat(token) { Ok(self) } else { Err(self.expected(token)) }
    }

    fn word(&mut self) -> Result<&'a str, String> {
        self.0.pop_if(|next| next.starts_with(char::is_alphanumeric)).ok_or_else(|| self.expected("a name or a number"))
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(item(if items.is_empty() { self } else { self.expect(",")? })?);
        }
        Ok(items)
    }

    fn function(&mut self) -> Result<Function<'a>, String> {
        let name = self.expect("fn")?.word()?;
        let parameters = self.expect("(")?.list(Self::word)?;
        Ok(Function { name, parameters, body: self.expect("=")?.expression()? })
    }

    fn expression(&mut self) -> Result<Expression<'a>, String> {
        if !self.eat("if") {
            return self.operation(0);
        }
        let parts = [self.expression()?, self.expect("then")?.expression()?, self.expect("else")?.expression()?];
        Ok(Expression::If(parts.into()))
    }

    fn operation(&mut self, level: usize) -> Result<Expression<'a>, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.operation(level + 1)?;
        while let Some(operator) = self.0.pop_if(|next| operators.contains(next)) {
            left = Expression::Binary(operator, [left, self.operation(level + 1)?].into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression<'a>, String> {
        if self.eat("(") {
            let inside = self.expression()?;
            return self.expect(")").map(|_| inside);
        }
        let word = self.word()?;
        Ok(match word.parse() {
            Ok(number) => Expression::Number(number),
            Err(_) if self.eat("(") => Expression::Call(word, self.list(Self::expression)?),
            Err(_) => Expression::Parameter(word),
        })
    }
}
