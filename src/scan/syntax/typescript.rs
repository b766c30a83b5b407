//! TypeScript and JavaScript, lowered to the shared syntax tree.

use std::sync::Arc;

use tree_sitter::Node;

use super::lowering::{
    Lowering, children, field_children, integer, joined, line, operation, unescape,
};
use super::{Body, ClassDef, Def, Expr, Op, Param, ParamKind, Stmt, UNKNOWN};

/// Function declarations come first, as they are hoisted.
pub fn block(cx: &mut Lowering, node: Node) -> Vec<Stmt> {
    let mut statements = children(node);
    statements.sort_by_key(|child| {
        child
            .child_by_field_name("declaration")
            .unwrap_or(*child)
            .kind()
            != "function_declaration"
    });
    sequence(cx, statements)
}

fn sequence<'t>(cx: &mut Lowering, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<Stmt> {
    let mut body = Vec::new();
    for node in nodes {
        cx.nested(node, |cx| statement(cx, node, &mut body));
    }
    body
}

fn field_block(cx: &mut Lowering, node: Node, name: &str) -> Vec<Stmt> {
    sequence(cx, node.child_by_field_name(name))
}

fn statement(cx: &mut Lowering, node: Node, out: &mut Vec<Stmt>) {
    let at = line(node);
    match node.kind() {
        "expression_statement" => out.push(Stmt::Expr(first(cx, node))),
        "variable_declarator" => {
            let value = node
                .child_by_field_name("value")
                .map_or(Expr::None, |value| expr(cx, value));
            out.push(Stmt::declare(field(cx, node, "name"), value, at));
        }
        "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration" => out.push(Stmt::declare(
            name(cx.field_text(node, "name")),
            expr(cx, node),
            at,
        )),
        "import_statement" => imports(cx, node, &module(cx, node), out),
        "export_statement" => exports(cx, node, out),
        "statement_block"
        | "lexical_declaration"
        | "variable_declaration"
        | "else_clause"
        | "finally_clause"
        | "ERROR" => {
            out.extend(block(cx, node));
        }
        "if_statement" => out.push(Stmt::If(
            field(cx, node, "condition"),
            field_block(cx, node, "consequence"),
            field_block(cx, node, "alternative"),
        )),
        "switch_statement" => out.push(switch(cx, node)),
        "for_in_statement" => {
            let mut items = field(cx, node, "right");
            if cx.field_text(node, "operator") == "in" {
                items = Expr::call(name("list"), vec![items], at);
            }
            out.push(Stmt::For(
                field(cx, node, "left"),
                items,
                field_block(cx, node, "body"),
            ));
        }
        "for_statement" => out.push(counted_loop(cx, node)),
        "while_statement" | "do_statement" => out.push(Stmt::repeat(
            field(cx, node, "condition"),
            field_block(cx, node, "body"),
        )),
        "try_statement" => {
            if let Some(handler) = node.child_by_field_name("handler") {
                out.push(Stmt::maybe(field_block(cx, handler, "body")));
            }
            out.extend(field_block(cx, node, "body"));
            out.extend(field_block(cx, node, "finalizer"));
        }
        "return_statement" if children(node).is_empty() => out.push(Stmt::Return(Expr::None)),
        "return_statement" => out.push(Stmt::Return(first(cx, node))),
        "throw_statement" => out.push(Stmt::Raise),
        "break_statement" => out.push(Stmt::Break),
        "continue_statement" => out.push(Stmt::Continue),
        "call_expression" | "new_expression" => out.push(Stmt::Expr(expr(cx, node))),
        _ => {}
    }
}

/// `for (let i = a; i < b; i++)` is a loop over a range; any other counter is unknown.
fn counted_loop(cx: &mut Lowering, node: Node) -> Stmt {
    let (setup, test) = (
        field_block(cx, node, "initializer"),
        field(cx, node, "condition"),
    );
    let body = field_block(cx, node, "body");
    let [Stmt::Expr(Expr::Assign(counter))] = setup.as_slice() else {
        return Stmt::repeat(test, body);
    };
    let items = match test {
        Expr::Binary(Op::Less, _, end) if cx.field_text(node, "increment").contains("++") => {
            Expr::call(name("range"), vec![counter.value.clone(), *end], line(node))
        }
        _ => UNKNOWN,
    };
    Stmt::For(counter.target.clone(), items, body)
}

/// A loop of one round, so that `break` leaves it.
fn switch(cx: &mut Lowering, node: Node) -> Stmt {
    let subject = field(cx, node, "value");
    let (mut arms, mut labels) = (Vec::new(), Vec::new());
    for case in field_children(node, "body") {
        labels.push(field(cx, case, "value"));
        let mut body = sequence(cx, case.children_by_field_name("body", &mut case.walk()));
        if body.is_empty() {
            continue;
        }
        body.pop_if(|last| matches!(last, Stmt::Break));
        let matches = Expr::binary(
            Op::In,
            subject.clone(),
            Expr::List(std::mem::take(&mut labels)),
        );
        arms.push((
            if case.kind() == "switch_default" {
                Expr::Bool(true)
            } else {
                matches
            },
            body,
        ));
    }
    Stmt::For(UNKNOWN, Expr::List(vec![Expr::None]), Stmt::first_of(arms))
}

fn module(cx: &Lowering, node: Node) -> String {
    cx.field_text(node, "source")
        .trim_matches(['"', '\''])
        .to_owned()
}

fn imports(cx: &mut Lowering, node: Node, module: &str, out: &mut Vec<Stmt>) {
    for part in children(node) {
        let (local, exported) = match part.kind() {
            "import_clause" | "named_imports" | "export_clause" => {
                imports(cx, part, module, out);
                continue;
            }
            "identifier" => (cx.text(part), Some("default")),
            "namespace_import" | "namespace_export" => {
                (part.named_child(0).map_or("", |n| cx.text(n)), None)
            }
            "import_specifier" | "export_specifier" => {
                let exported = cx.field_text(part, "name");
                (
                    part.child_by_field_name("alias")
                        .map_or(exported, |alias| cx.text(alias)),
                    Some(exported),
                )
            }
            _ => continue,
        };
        let value = match exported {
            Some(own) if module.is_empty() => name(own),
            _ => Expr::Import(module.into(), exported.map(Into::into)),
        };
        out.insert(
            if module.is_empty() { out.len() } else { 0 },
            Stmt::declare(name(local), value, line(part)),
        );
    }
}

fn exports(cx: &mut Lowering, node: Node, out: &mut Vec<Stmt>) {
    let module = module(cx, node);
    if let Some(declaration) = node.child_by_field_name("declaration") {
        statement(cx, declaration, out);
        if node.child(1).is_some_and(|word| word.kind() == "default") {
            out.push(Stmt::declare(
                name("default"),
                name(cx.field_text(declaration, "name")),
                line(node),
            ));
        }
    } else if let Some(value) = node.child_by_field_name("value") {
        out.push(Stmt::declare(name("default"), expr(cx, value), line(node)));
    } else if children(node).len() == 1 && !module.is_empty() {
        out.push(Stmt::ImportAll(module.into()));
    } else {
        imports(cx, node, &module, out);
    }
}

fn name(text: &str) -> Expr {
    Expr::Name(text.into())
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
        "identifier"
        | "this"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => name(cx.text(node)),
        "super" => Expr::call(name("super"), Vec::new(), line(node)),
        "null" | "undefined" => Expr::None,
        "true" => Expr::Bool(true),
        "false" => Expr::Bool(false),
        "number" => integer(cx.text(node)),
        "string" | "template_string" => joined(all(cx, node)),
        "string_fragment" | "escape_sequence" => Expr::Str(unescape(cx.text(node)).into()),
        "member_expression" => Expr::Attr(
            Box::new(field(cx, node, "object")),
            cx.word(cx.field_text(node, "property")),
        ),
        "subscript_expression" => Expr::Index(
            Box::new(field(cx, node, "object")),
            Box::new(field(cx, node, "index")),
        ),
        "call_expression" => call(cx, node, "function"),
        "new_expression" => call(cx, node, "constructor"),
        "array" | "array_pattern" => Expr::List(all(cx, node)),
        "object" | "object_pattern" => Expr::Dict(
            children(node)
                .into_iter()
                .map(|item| entry(cx, item))
                .collect(),
        ),
        "enum_declaration" => Expr::Dict(
            field_children(node, "body")
                .into_iter()
                .map(|item| entry(cx, item))
                .collect(),
        ),
        "spread_element" | "rest_pattern" => Expr::Spread(Box::new(first(cx, node))),
        "parenthesized_expression"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "template_substitution"
        | "computed_property_name"
        | "expression_statement"
        | "instantiation_expression" => first(cx, node),
        "type_assertion" => children(node)
            .last()
            .map_or(UNKNOWN, |value| expr(cx, *value)),
        "unary_expression" if cx.field_text(node, "operator") == "!" => {
            field(cx, node, "argument").negated()
        }
        "binary_expression" => operation(
            cx.field_text(node, "operator"),
            field(cx, node, "left"),
            field(cx, node, "right"),
        ),
        "assignment_pattern" | "object_assignment_pattern" => {
            operation("??", field(cx, node, "left"), field(cx, node, "right"))
        }
        "ternary_expression" => Expr::If(Box::new(
            ["condition", "consequence", "alternative"].map(|part| field(cx, node, part)),
        )),
        "arrow_function"
        | "function_expression"
        | "function_declaration"
        | "generator_function"
        | "generator_function_declaration"
        | "method_definition" => function(cx, node),
        "class" | "class_declaration" | "abstract_class_declaration" => class(cx, node),
        "assignment_expression" | "augmented_assignment_expression" => {
            let (target, mut value) = (field(cx, node, "left"), field(cx, node, "right"));
            if let Some(operator) = cx.field_text(node, "operator").strip_suffix('=') {
                value = operation(operator, target.clone(), value);
            }
            Expr::assign(target, value, false, line(node))
        }
        "update_expression" => {
            Expr::assign(field(cx, node, "argument"), UNKNOWN, false, line(node))
        }
        _ => Expr::Opaque(all(cx, node)),
    }
}

fn entry(cx: &mut Lowering, node: Node) -> (Option<Expr>, Expr) {
    let key = |cx: &mut Lowering, part: &str| match node.child_by_field_name(part) {
        Some(key) if key.kind().contains("identifier") => Some(Expr::Str(cx.word(cx.text(key)))),
        _ => Some(field(cx, node, part)),
    };
    match node.kind() {
        "pair" | "pair_pattern" => (key(cx, "key"), field(cx, node, "value")),
        "enum_assignment" => (key(cx, "name"), field(cx, node, "value")),
        "method_definition" => (key(cx, "name"), expr(cx, node)),
        "object_assignment_pattern" => (key(cx, "left"), expr(cx, node)),
        "spread_element" | "rest_pattern" => (None, first(cx, node)),
        _ => (Some(Expr::Str(cx.text(node).into())), expr(cx, node)),
    }
}

fn call(cx: &mut Lowering, node: Node, callee_field: &str) -> Expr {
    let args: Vec<Expr> = field_children(node, "arguments")
        .into_iter()
        .map(|arg| expr(cx, arg))
        .collect();
    let callee = match (cx.field_text(node, callee_field), args.as_slice()) {
        ("require" | "import", [Expr::Str(module)]) => return Expr::Import(module.clone(), None),
        ("super", _) => Expr::Attr(Box::new(field(cx, node, callee_field)), "__init__".into()),
        _ => field(cx, node, callee_field),
    };
    cx.note_call(&callee);
    let method = node
        .child_by_field_name(callee_field)
        .and_then(|f| f.child_by_field_name("property"));
    Expr::call(callee, args, line(method.unwrap_or(node)))
}

fn function(cx: &mut Lowering, node: Node) -> Expr {
    let mut nodes = field_children(node, "parameters");
    nodes.extend(node.child_by_field_name("parameter"));
    let params: Vec<Param> = nodes.iter().map(|param| parameter(cx, *param)).collect();
    let (mut body, calls) = cx.function_body(|cx| match node.child_by_field_name("body") {
        Some(body) if body.kind() == "statement_block" => block(cx, body),
        _ => vec![Stmt::Return(field(cx, node, "body"))],
    });
    for (param, node) in params.iter().zip(nodes) {
        let is_property = node
            .named_child(0)
            .is_some_and(|word| word.kind() == "accessibility_modifier");
        if let (true, Expr::Name(own)) = (is_property, &param.target) {
            let property = Expr::Attr(Box::new(name("this")), own.clone());
            body.insert(0, Stmt::declare(property, param.target.clone(), line(node)));
        }
    }
    let name = match cx.field_text(node, "name") {
        "" => "lambda",
        "constructor" => "__init__",
        name => name,
    };
    let def = Def {
        name: name.into(),
        params,
        body: Body::Parsed(body),
        decorators: Vec::new(),
        returns: None,
        calls,
        line: line(node),
    };
    Expr::Function(Arc::new(def))
}

fn parameter(cx: &mut Lowering, node: Node) -> Param {
    let default = node
        .child_by_field_name("value")
        .map(|value| expr(cx, value));
    match expr(cx, node.child_by_field_name("pattern").unwrap_or(node)) {
        Expr::Spread(target) => Param {
            target: *target,
            default,
            kind: ParamKind::Rest,
        },
        target => Param {
            target,
            default,
            kind: ParamKind::Plain,
        },
    }
}

fn class(cx: &mut Lowering, node: Node) -> Expr {
    let heritage = children(node)
        .into_iter()
        .filter(|part| part.kind() == "class_heritage")
        .flat_map(children);
    let bases = heritage
        .filter_map(|clause| clause.child_by_field_name("value"))
        .map(|base| expr(cx, base))
        .collect();
    let mut body = Vec::new();
    for member in field_children(node, "body") {
        let value = match member.child_by_field_name("value") {
            Some(value) => expr(cx, value),
            None if member.kind() == "method_definition" => expr(cx, member),
            None => continue,
        };
        let own = cx
            .field_text(member, "name")
            .replace("constructor", "__init__");
        body.push(Stmt::declare(name(&own), value, line(member)));
    }
    let name = cx.field_text(node, "name").into();
    Expr::Class(Arc::new(ClassDef {
        name,
        bases,
        decorators: Vec::new(),
        fields: Vec::new(),
        body,
        line: line(node),
    }))
}
