//! Refuses a source whose syntax tree could be too deep for the stack, before it is parsed.
//!
//! Jinja's parser limits brackets and blocks, but not chains such as `1 + 1 + …` or `elif` after `elif`.

use super::Form;
use minijinja::machinery::{Token, tokenize};
use minijinja::{Error, ErrorKind};

const MAX_CHAIN: usize = 1_000;

pub fn check_size(form: Form, source: &str) -> Result<(), Error> {
    let (mut operators, mut branches) = (0, 0);
    let tokens = tokenize(source, form == Form::Value, Default::default());
    for (token, _) in tokens.map_while(Result::ok) {
        match token {
            Token::VariableStart | Token::BlockStart => operators = 0,
            Token::Ident("elif") => branches += 1,
            token => operators += usize::from(deepens(&token)),
        }
        for (count, what) in [(operators, "operators"), (branches, "`elif` branches")] {
            if count > MAX_CHAIN {
                let cause = format!("it has over 1,000 {what}, the limit");
                return Err(Error::new(ErrorKind::SyntaxError, cause));
            }
        }
    }
    Ok(())
}

fn deepens(token: &Token) -> bool {
    use Token::*;
    match token {
        Ident(word) => matches!(*word, "and" | "or" | "not" | "if" | "in" | "is"),
        Str(_) | String(_) | Int(_) | Int128(_) | Float(_) | TemplateData(_) => false,
        Comma | Colon | BracketClose | ParenClose | BraceClose | VariableEnd | BlockEnd => false,
        _ => true,
    }
}
