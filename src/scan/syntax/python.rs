//! Python, lowered to the shared syntax tree.

use std::sync::{Arc, OnceLock};

use tree_sitter::Node;

use super::lowering::{
    Lowering, children, field_children, integer, joined, line, operation, unescape,
};
use super::{Body, Call, ClassDef, Def, Expr, Field, Op, Param, ParamKind, Stmt, UNKNOWN};

pub fn block(cx: &mut Lowering, node: Node) -> Vec<Stmt> {
    let mut body = Vec::new();
    for child in children(node) {
        cx.nested(child, |cx| statement(cx, child, &mut body));
    }
    body
}

fn field_block(cx: &mut Lowering, node: Node, name: &str) -> Vec<Stmt> {
    node.child_by_field_name(name)
        .map(|child| block(cx, child))
        .unwrap_or_default()
}

fn statement(cx: &mut Lowering, node: Node, out: &mut Vec<Stmt>) {
    match node.kind() {
        "expression_statement" => {
            let effects = children(node)
                .into_iter()
                .filter(|child| child.kind() != "string");
            out.extend(effects.map(|child| Stmt::Expr(expr(cx, child))));
        }
        "import_statement" | "import_from_statement" => imports(cx, node, out),
        "function_definition" | "class_definition" => out.push(definition(cx, node, Vec::new())),
        "decorated_definition" => {
            let marks = children(node)
                .into_iter()
                .filter(|child| child.kind() == "decorator");
            let decorators = marks.map(|mark| first(cx, mark)).collect();
            out.extend(
                node.child_by_field_name("definition")
                    .map(|def| definition(cx, def, decorators)),
            );
        }
        "if_statement" => out.extend(branches(cx, node)),
        "match_statement" => out.extend(cases(cx, node)),
        "for_statement" => out.push(Stmt::For(
            field(cx, node, "left"),
            field(cx, node, "right"),
            field_block(cx, node, "body"),
        )),
        "while_statement" => out.push(Stmt::repeat(
            field(cx, node, "condition"),
            field_block(cx, node, "body"),
        )),
        "try_statement" => attempt(cx, node, out),
        "with_item" => out.push(Stmt::Expr(first(cx, node))),
        "with_statement" | "with_clause" | "block" | "else_clause" | "finally_clause" | "ERROR" => {
            out.extend(block(cx, node))
        }
        "return_statement" if children(node).is_empty() => out.push(Stmt::Return(Expr::None)),
        "return_statement" => out.push(Stmt::Return(first(cx, node))),
        "raise_statement" => out.push(Stmt::Raise),
        "break_statement" => out.push(Stmt::Break),
        "continue_statement" => out.push(Stmt::Continue),
        "global_statement" | "nonlocal_statement" => {
            for name in children(node) {
                cx.outer_names.push(cx.text(name).into());
            }
        }
        "call" | "assignment" => out.push(Stmt::Expr(expr(cx, node))),
        _ => {}
    }
}

/// A handler may run in place of the body, so neither one's `return` hides the other's.
/// Handlers that only supply a missing import are left out.
fn attempt(cx: &mut Lowering, node: Node, out: &mut Vec<Stmt>) {
    let (handlers, rest): (Vec<_>, Vec<_>) = children(node)
        .into_iter()
        .partition(|part| part.kind() == "except_clause");
    let mut body = Vec::new();
    for part in rest {
        statement(cx, part, &mut body);
    }
    let mut arms = Vec::new();
    for handler in handlers {
        let caught = cx.field_text(handler, "value");
        if !caught.contains("ImportError") && !caught.contains("ModuleNotFoundError") {
            arms.push((UNKNOWN, block(cx, handler)));
        }
    }
    if body.iter().any(leaves) {
        arms.insert(0, (UNKNOWN, body));
        if let Some(last) = arms.last_mut() {
            last.0 = Expr::Bool(true);
        }
    } else {
        out.extend(body);
    }
    out.extend(Stmt::first_of(arms));
}

fn leaves(statement: &Stmt) -> bool {
    match statement {
        Stmt::Return(_) | Stmt::Raise => true,
        Stmt::If(_, then, otherwise) => then.iter().chain(otherwise).any(leaves),
        _ => false,
    }
}

fn branches(cx: &mut Lowering, node: Node) -> Vec<Stmt> {
    let mut arms = vec![(
        field(cx, node, "condition"),
        field_block(cx, node, "consequence"),
    )];
    for arm in children(node) {
        match arm.kind() {
            "elif_clause" => arms.push((
                field(cx, arm, "condition"),
                field_block(cx, arm, "consequence"),
            )),
            "else_clause" => arms.push((Expr::Bool(true), field_block(cx, arm, "body"))),
            _ => {}
        }
    }
    Stmt::first_of(arms)
}

fn cases(cx: &mut Lowering, node: Node) -> Vec<Stmt> {
    let subject = field(cx, node, "subject");
    let arms = field_children(node, "body").into_iter().map(|case| {
        let pattern = case
            .named_child(0)
            .filter(|_| case.child_by_field_name("guard").is_none());
        let test = match pattern.map(|pattern| (cx.text(pattern), pattern.named_child(0))) {
            Some(("_", _)) => Expr::Bool(true),
            Some((_, Some(text))) if text.kind() == "string" => {
                Expr::binary(Op::Equal, subject.clone(), expr(cx, text))
            }
            _ => UNKNOWN,
        };
        (test, field_block(cx, case, "consequence"))
    });
    Stmt::first_of(arms.collect())
}

fn imports(cx: &mut Lowering, node: Node, out: &mut Vec<Stmt>) {
    let from = node
        .child_by_field_name("module_name")
        .map(|module| cx.text(module));
    if let Some(module) = from
        && children(node)
            .iter()
            .any(|child| child.kind() == "wildcard_import")
    {
        out.push(Stmt::ImportAll(module.into()));
    }
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let alias = item
            .child_by_field_name("alias")
            .map(|alias| cx.text(alias));
        let name = cx.text(item.child_by_field_name("name").unwrap_or(item));
        let top = name.split('.').next().unwrap_or(name);
        let value = match from {
            Some(module) => Expr::Import(module.into(), Some(name.into())),
            None => Expr::Import(if alias.is_some() { name } else { top }.into(), None),
        };
        out.push(Stmt::declare(
            Expr::Name(alias.unwrap_or(top).into()),
            value,
            line(node),
        ));
    }
}

fn definition(cx: &mut Lowering, node: Node, decorators: Vec<Expr>) -> Stmt {
    let name = cx.field_text(node, "name");
    let value = if node.kind() == "class_definition" {
        let bases = field_children(node, "superclasses")
            .into_iter()
            .filter(|base| base.kind() != "keyword_argument");
        let bases = bases.map(|base| expr(cx, base)).collect();
        let fields = field_children(node, "body")
            .into_iter()
            .filter_map(|item| annotated(cx, item))
            .collect();
        let body = field_block(cx, node, "body");
        Expr::Class(Arc::new(ClassDef {
            name: name.into(),
            bases,
            decorators,
            fields,
            body,
            line: line(node),
        }))
    } else {
        function(cx, node, name, decorators)
    };
    Stmt::declare(Expr::Name(name.into()), value, line(node))
}

fn annotated(cx: &mut Lowering, statement: Node) -> Option<Field> {
    let assignment = if statement.kind() == "assignment" {
        statement
    } else {
        statement.named_child(0)?
    };
    let annotation = expr(cx, assignment.child_by_field_name("type")?);
    Some(Field {
        name: cx.field_text(assignment, "left").into(),
        annotation,
        line: line(statement),
    })
}

fn function(cx: &mut Lowering, node: Node, name: &str, decorators: Vec<Expr>) -> Expr {
    let params = field_children(node, "parameters")
        .into_iter()
        .filter_map(|p| parameter(cx, p))
        .collect();
    let returns = node
        .child_by_field_name("return_type")
        .map(|annotation| expr(cx, annotation));
    let (body, calls) = cx.function_body(|cx| match node.kind() {
        "lambda" => vec![Stmt::Return(field(cx, node, "body"))],
        _ => field_block(cx, node, "body"),
    });
    let (body, calls) = match (node.kind() != "lambda")
        .then(|| cx.deferred.remove(&line(node)))
        .flatten()
    {
        Some(mut deferred) => {
            let calls = std::mem::take(&mut deferred.mentions);
            (Body::Deferred(deferred, OnceLock::new()), calls)
        }
        None => (Body::Parsed(body), calls),
    };
    Expr::Function(Arc::new(Def {
        name: name.into(),
        params,
        body,
        decorators,
        returns,
        calls,
        line: line(node),
    }))
}

fn parameter(cx: &mut Lowering, node: Node) -> Option<Param> {
    let default = node
        .child_by_field_name("value")
        .map(|value| expr(cx, value));
    let name = match node.kind() {
        "typed_parameter" | "default_parameter" | "typed_default_parameter" => {
            node.named_child(0)?
        }
        _ => node,
    };
    let kind = match name.kind() {
        "identifier" => ParamKind::Plain,
        "list_splat_pattern" => ParamKind::Rest,
        "dictionary_splat_pattern" => ParamKind::NamedRest,
        _ => return None,
    };
    Some(Param {
        target: Expr::Name(cx.text(name).trim_start_matches('*').into()),
        default,
        kind,
    })
}

fn field(cx: &mut Lowering, node: Node, name: &str) -> Expr {
    node.child_by_field_name(name)
        .map_or(UNKNOWN, |child| expr(cx, child))
}

fn first(cx: &mut Lowering, node: Node) -> Expr {
    children(node)
        .first()
        .map_or(UNKNOWN, |child| expr(cx, *child))
}

fn all(cx: &mut Lowering, node: Node) -> Vec<Expr> {
    children(node)
        .into_iter()
        .map(|child| expr(cx, child))
        .collect()
}

fn expr(cx: &mut Lowering, node: Node) -> Expr {
    cx.nested(node, |cx| expression(cx, node))
        .unwrap_or(UNKNOWN)
}

fn expression(cx: &mut Lowering, node: Node) -> Expr {
    match node.kind() {
        "identifier" => Expr::Name(cx.word(cx.text(node))),
        "none" => Expr::None,
        "true" => Expr::Bool(true),
        "false" => Expr::Bool(false),
        "integer" | "unary_operator" => integer(cx.text(node)),
        "string" => string(cx, node),
        "concatenated_string" => joined(all(cx, node)),
        "attribute" => Expr::Attr(
            Box::new(field(cx, node, "object")),
            cx.word(cx.field_text(node, "attribute")),
        ),
        "subscript" | "generic_type" => subscript(cx, node),
        "call" => call(cx, node),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Expr::List(all(cx, node)),
        "dictionary" => Expr::Dict(
            children(node)
                .into_iter()
                .map(|item| entry(cx, item))
                .collect(),
        ),
        "pair" => Expr::List(all(cx, node)),
        "list_splat" | "list_splat_pattern" | "splat_type" => {
            Expr::Spread(Box::new(first(cx, node)))
        }
        "parenthesized_expression" | "await" | "type" | "as_pattern_target" => first(cx, node),
        "yield" => Expr::Yield(Box::new(first(cx, node))),
        "not_operator" => field(cx, node, "argument").negated(),
        "binary_operator" | "boolean_operator" => operation(
            cx.field_text(node, "operator"),
            field(cx, node, "left"),
            field(cx, node, "right"),
        ),
        "comparison_operator" => match <[Expr; 2]>::try_from(all(cx, node)) {
            Ok([left, right]) => operation(cx.field_text(node, "operators"), left, right),
            Err(parts) => Expr::Opaque(parts),
        },
        "conditional_expression" => match <[Expr; 3]>::try_from(all(cx, node)) {
            Ok([then, test, otherwise]) => Expr::If(Box::new([test, then, otherwise])),
            Err(parts) => Expr::Opaque(parts),
        },
        "lambda" => function(cx, node, "lambda", Vec::new()),
        "list_comprehension" | "set_comprehension" | "generator_expression" => {
            comprehension(cx, node)
        }
        "dictionary_comprehension" => Expr::call(
            Expr::Name("dict".into()),
            vec![comprehension(cx, node)],
            line(node),
        ),
        "assignment" | "augmented_assignment" => assignment(cx, node),
        "named_expression" => Expr::assign(
            field(cx, node, "name"),
            field(cx, node, "value"),
            true,
            line(node),
        ),
        "as_pattern" => Expr::assign(field(cx, node, "alias"), first(cx, node), true, line(node)),
        _ => Expr::Opaque(all(cx, node)),
    }
}

fn entry(cx: &mut Lowering, node: Node) -> (Option<Expr>, Expr) {
    match node.kind() {
        "pair" => (Some(field(cx, node, "key")), field(cx, node, "value")),
        _ => (None, first(cx, node)),
    }
}

fn assignment(cx: &mut Lowering, node: Node) -> Expr {
    if node.child_by_field_name("right").is_none() {
        return UNKNOWN;
    }
    let (target, mut value) = (field(cx, node, "left"), field(cx, node, "right"));
    if let Some(operator) = cx.field_text(node, "operator").strip_suffix('=') {
        value = operation(operator, target.clone(), value);
    }
    let outer = matches!(&target, Expr::Name(name) if cx.outer_names.contains(name));
    Expr::assign(target, value, !outer, line(node))
}

fn subscript(cx: &mut Lowering, node: Node) -> Expr {
    let mut parts = children(node);
    if parts.len() < 2 {
        return UNKNOWN;
    }
    let base = expr(cx, parts.remove(0));
    match parts[0].kind() {
        "type_parameter" => parts = children(parts[0]),
        "slice" => return slice(cx, base, parts[0]),
        _ => {}
    }
    let mut keys: Vec<Expr> = parts.into_iter().map(|key| expr(cx, key)).collect();
    let single = keys.len() == 1 && !matches!(keys[0], Expr::Spread(_));
    Expr::Index(
        Box::new(base),
        Box::new(if single {
            keys.remove(0)
        } else {
            Expr::List(keys)
        }),
    )
}

fn slice(cx: &mut Lowering, base: Expr, node: Node) -> Expr {
    let mut parts = [base, Expr::None, Expr::None];
    let mut position = 1;
    for part in node.children(&mut node.walk()) {
        match (part.kind(), parts.get_mut(position)) {
            (":", _) => position += 1,
            (_, Some(bound)) => *bound = expr(cx, part),
            (_, None) => return UNKNOWN,
        }
    }
    Expr::Slice(Box::new(parts))
}

fn call(cx: &mut Lowering, node: Node) -> Expr {
    let callee = field(cx, node, "function");
    cx.note_call(&callee);
    let method = node
        .child_by_field_name("function")
        .and_then(|f| f.child_by_field_name("attribute"));
    let mut call = Call {
        callee,
        args: Vec::new(),
        named: Vec::new(),
        line: line(method.unwrap_or(node)),
    };
    let arguments = match node.child_by_field_name("arguments") {
        Some(generator) if generator.kind() == "generator_expression" => vec![generator],
        _ => field_children(node, "arguments"),
    };
    for argument in arguments {
        match argument.kind() {
            "keyword_argument" => call.named.push((
                Some(cx.word(cx.field_text(argument, "name"))),
                field(cx, argument, "value"),
            )),
            "dictionary_splat" => call.named.push((None, first(cx, argument))),
            _ => call.args.push(expr(cx, argument)),
        }
    }
    // The grammar reads `*a.f()` as a call of `*a.f`.
    let spread = unspread(&mut call.callee);
    let call = Expr::Call(Box::new(call));
    if spread {
        Expr::Spread(Box::new(call))
    } else {
        call
    }
}

fn unspread(callee: &mut Expr) -> bool {
    match callee {
        Expr::Spread(inner) => {
            *callee = std::mem::replace(inner, UNKNOWN);
            true
        }
        Expr::Attr(base, _) => unspread(base),
        _ => false,
    }
}

fn comprehension(cx: &mut Lowering, node: Node) -> Expr {
    let mut body = vec![Stmt::Expr(Expr::Yield(Box::new(field(cx, node, "body"))))];
    for clause in children(node).into_iter().take(16).rev() {
        body = match clause.kind() {
            "for_in_clause" => vec![Stmt::For(
                field(cx, clause, "left"),
                field(cx, clause, "right"),
                body,
            )],
            "if_clause" => vec![Stmt::If(first(cx, clause), body, Vec::new())],
            _ => body,
        };
    }
    Expr::Collect(body)
}

fn string(cx: &mut Lowering, node: Node) -> Expr {
    let prefix = node
        .child(0)
        .map_or("", |start| cx.text(start))
        .to_ascii_lowercase();
    let mut parts = Vec::new();
    for part in children(node) {
        match part.kind() {
            "string_content" => {
                let mut text = if prefix.contains('r') {
                    cx.text(part).to_owned()
                } else {
                    unescape(cx.text(part))
                };
                if prefix.contains('f') {
                    text = text.replace("{{", "{").replace("}}", "}");
                }
                parts.push(Expr::Str(cx.word(&text)));
            }
            "interpolation" if part.named_child_count() == 1 => parts.push(first(cx, part)),
            "interpolation" => parts.push(Expr::Opaque(vec![first(cx, part)])),
            _ => {}
        }
    }
    joined(parts)
}
