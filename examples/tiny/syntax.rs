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
    let mut parser = Parser { tokens: text.lines().flat_map(tokens).rev().collect() };
    let mut functions = Vec::new();
    while !parser.tokens.is_empty() {
        functions.push(parser.function()?);
    }
    Ok(functions)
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

struct Parser<'a> {
    /// Those that are left, last first.
    tokens: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what}, found {}", self.tokens.last().unwrap_or(&"the end"))
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(token)) }
    }

    fn word(&mut self) -> Result<&'a str, String> {
        let word = self.tokens.pop_if(|next| next.starts_with(char::is_alphanumeric));
        word.ok_or_else(|| self.expected("a name or a number"))
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn function(&mut self) -> Result<Function<'a>, String> {
        self.expect("fn")?;
        let name = self.word()?;
        self.expect("(")?;
        let parameters = self.list(Self::word)?;
        self.expect("=")?;
        let body = self.expression()?;
        Ok(Function { name, parameters, body })
    }

    fn expression(&mut self) -> Result<Expression<'a>, String> {
        if !self.eat("if") {
            return self.operation(0);
        }
        let condition = self.expression()?;
        self.expect("then")?;
        let yes = self.expression()?;
        self.expect("else")?;
        let no = self.expression()?;
        Ok(Expression::If([condition, yes, no].into()))
    }

    fn operation(&mut self, level: usize) -> Result<Expression<'a>, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.operation(level + 1)?;
        while let Some(operator) = self.tokens.pop_if(|next| operators.contains(next)) {
            let right = self.operation(level + 1)?;
            left = Expression::Binary(operator, [left, right].into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression<'a>, String> {
        if self.eat("(") {
            let inside = self.expression()?;
            self.expect(")")?;
            return Ok(inside);
        }
        let word = self.word()?;
        if let Ok(number) = word.parse() {
            Ok(Expression::Number(number))
        } else if self.eat("(") {
            Ok(Expression::Call(word, self.list(Self::expression)?))
        } else {
            Ok(Expression::Parameter(word))
        }
    }
}
