//! Finds what an expression reads, and rejects the names that do not exist.

use super::variables::{BUILT_IN, MESSAGE_FIELDS, ROOTS, Scope, Var, Vocabulary};
use super::{ExpressionContext, Form, LENIENT, METHODS};
use crate::source::yaml::{Place, Problem};
use indexmap::{IndexMap, IndexSet};
use minijinja::machinery::ast::{BinOpKind, CallArg, Expr, Stmt};
use minijinja::machinery::{parse, parse_expr};
use minijinja::{Error, ErrorKind};

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    pub var: Var,
    /// Whether the variable is only tested for being set.
    pub only_presence: bool,
    /// Whether nothing but its length is used.
    pub only_length: bool,
    /// The ways in which the value is used, or `None` if anything about it may matter.
    pub usage: Option<ValueUsage>,
}

/// The uses of a value that is only printed, tested for being set, or compared with constants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueUsage {
    /// The largest number that it is compared with.
    pub compared_up_to: Option<f64>,
    /// The texts that it is compared with or searched for.
    pub sought: Vec<String>,
    pub printed: bool,
}

impl ValueUsage {
    fn and(mut self, other: ValueUsage) -> ValueUsage {
        let bounds = self.compared_up_to.into_iter().chain(other.compared_up_to);
        self.compared_up_to = bounds.reduce(f64::max);
        self.sought.extend(other.sought);
        self.printed |= other.printed;
        self
    }

    fn for_text(sought: &Expr) -> Option<ValueUsage> {
        Some(ValueUsage {
            sought: vec![sought.as_const()?.as_str()?.to_owned()],
            ..ValueUsage::default()
        })
    }
}

type Found = Result<Vec<Read>, Vec<Problem>>;

pub(crate) fn find(form: Form, source: &str, around: &ExpressionContext) -> Result<Found, Error> {
    let mut finder = Finder::new(around.place, around.scope, around.names);
    match form {
        Form::Value => finder.expression(&parse_expr(source)?, None),
        Form::Text => finder.statement(&parse(source, "text", Default::default())?),
    }
    Ok(finder.finish())
}

struct Finder<'a> {
    place: Place,
    scope: Scope,
    names: &'a Vocabulary,
    locals: Vec<String>,
    reads: IndexMap<Var, Option<ValueUsage>>,
    /// How the variable that is read next is used.
    usage: Option<ValueUsage>,
    /// The variable that is read next is only tested for being set.
    tests_presence: bool,
    /// The variables that are used in some other way.
    used: IndexSet<Var>,
    /// Only the length of the variable that is read next is taken.
    takes_length: bool,
    /// The variables of which more than the length is used.
    looked_into: IndexSet<Var>,
    problems: Vec<Problem>,
}

impl<'a> Finder<'a> {
    fn new(place: Place, scope: Scope, names: &'a Vocabulary) -> Self {
        Finder {
            place,
            scope,
            names,
            locals: Vec::new(),
            reads: IndexMap::new(),
            usage: None,
            tests_presence: false,
            used: IndexSet::new(),
            takes_length: false,
            looked_into: IndexSet::new(),
            problems: Vec::new(),
        }
    }

    fn finish(mut self) -> Found {
        if self.reads.contains_key(&Var::Messages) {
            self.reads.shift_remove(&Var::MessageCount);
        }
        let reads = self.reads.into_iter().map(|(var, usage)| Read {
            var,
            only_presence: !self.used.contains(&var),
            only_length: !self.looked_into.contains(&var),
            usage,
        });
        if self.problems.is_empty() {
            Ok(reads.collect())
        } else {
            Err(self.problems)
        }
    }

    fn problem(&self, message: String) -> Problem {
        Problem::new(self.place, message)
    }

    fn statements(&mut self, body: &[Stmt]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Template(template) => self.statements(&template.children),
            Stmt::EmitRaw(_) => {}
            Stmt::EmitExpr(emit) => self.visit_with_usage(
                &emit.expr,
                Some(ValueUsage {
                    printed: true,
                    ..ValueUsage::default()
                }),
            ),
            Stmt::IfCond(branch) => {
                self.visit_with_usage(&branch.expr, Some(ValueUsage::default()));
                self.statements(&branch.true_body);
                self.statements(&branch.false_body);
            }
            Stmt::ForLoop(each) => {
                self.expression(&each.iter, None);
                let outer = self.locals.len();
                self.assign(&each.target);
                self.all(&each.filter_expr);
                self.statements(&each.body);
                self.locals.truncate(outer);
                self.statements(&each.else_body);
            }
            Stmt::Set(set) => {
                self.expression(&set.expr, None);
                self.assign(&set.target);
            }
            _ => {
                let problem =
                    self.problem("this template uses a block that scenarios do not have".into());
                self.problems
                    .push(problem.help("the blocks are `if`, `for`, `set NAME = …` and `raw`"));
            }
        }
    }

    fn assign(&mut self, target: &Expr) {
        match target {
            Expr::Var(var) => self.locals.push(var.id.to_owned()),
            Expr::List(list) => list.items.iter().for_each(|item| self.assign(item)),
            Expr::Tuple(tuple) => tuple.items.iter().for_each(|item| self.assign(item)),
            _ => {}
        }
    }

    fn all<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr<'e>>) {
        expressions
            .into_iter()
            .for_each(|expression| self.expression(expression, None));
    }

    fn arguments(&mut self, arguments: &[CallArg]) {
        for CallArg::Pos(value)
        | CallArg::Kwarg(_, value)
        | CallArg::PosSplat(value)
        | CallArg::KwargSplat(value) in arguments
        {
            self.expression(value, None);
        }
    }

    /// Reads an expression that is used only so, if it is no more than a variable in some letter case.
    fn visit_with_usage(&mut self, expression: &Expr, usage: Option<ValueUsage>) {
        fn is_variable(expression: &Expr, case_changes: u32) -> bool {
            let in_case = |name, inner| {
                case_changes > 0 && matches!(name, "lower" | "upper") && is_variable(inner, 0)
            };
            match expression {
                Expr::Var(_) => true,
                Expr::GetAttr(get) => matches!(get.expr, Expr::Var(_)),
                Expr::Filter(filter) => filter
                    .expr
                    .as_ref()
                    .is_some_and(|inner| in_case(filter.name, inner)),
                Expr::Call(call) => {
                    matches!(&call.expr, Expr::GetAttr(method) if in_case(method.name, &method.expr))
                }
                _ => false,
            }
        }
        self.usage = usage.filter(|usage| is_variable(expression, u32::from(!usage.printed)));
        self.expression(expression, None);
        self.usage = None;
    }

    /// `bound` is the constant that the expression's value is compared with.
    fn expression(&mut self, expression: &Expr, bound: Option<f64>) {
        match expression {
            Expr::Const(_) => {}
            Expr::Var(var) => self.variable(var.id, None, bound),
            Expr::GetAttr(get) => self.field(&get.expr, get.name, bound),
            Expr::GetItem(get) => match get
                .subscript_expr
                .as_const()
                .as_ref()
                .and_then(|key| key.as_str())
            {
                Some(name) => self.field(&get.expr, name, bound),
                None => self.all([&get.expr, &get.subscript_expr]),
            },
            Expr::BinOp(operation)
                if matches!(operation.op, BinOpKind::Eq | BinOpKind::Ne | BinOpKind::In)
                    && ValueUsage::for_text(&operation.left).is_some() =>
            {
                self.visit_with_usage(&operation.right, ValueUsage::for_text(&operation.left));
            }
            Expr::BinOp(operation)
                if matches!(operation.op, BinOpKind::Eq | BinOpKind::Ne)
                    && ValueUsage::for_text(&operation.right).is_some() =>
            {
                self.visit_with_usage(&operation.left, ValueUsage::for_text(&operation.right));
            }
            Expr::BinOp(operation) => {
                use BinOpKind::*;
                let compares = matches!(operation.op, Eq | Ne | Lt | Lte | Gt | Gte | In);
                self.expression(
                    &operation.left,
                    largest_number(&operation.right).filter(|_| compares),
                );
                self.expression(
                    &operation.right,
                    largest_number(&operation.left).filter(|_| compares),
                );
            }
            Expr::Compare(chain) => self.all(
                [&chain.expr]
                    .into_iter()
                    .chain(chain.ops.iter().map(|op| &op.expr)),
            ),
            Expr::UnaryOp(operation) => self.expression(&operation.expr, None),
            Expr::Slice(slice) => {
                self.expression(&slice.expr, None);
                self.all(
                    [&slice.start, &slice.stop, &slice.step]
                        .into_iter()
                        .flatten(),
                );
            }
            Expr::IfExpr(choice) => self.all(
                [&choice.test_expr, &choice.true_expr]
                    .into_iter()
                    .chain(&choice.false_expr),
            ),
            Expr::Filter(filter) => {
                let missing = LENIENT.empty_state().apply_filter(filter.name, &[]).err();
                self.known("filter", filter.name, missing, ErrorKind::UnknownFilter);
                match &filter.expr {
                    Some(Expr::Var(var))
                        if var.id == "messages" && matches!(filter.name, "length" | "count") =>
                    {
                        if self.root(var.id).is_some() {
                            self.read(Var::MessageCount, bound);
                        }
                    }
                    input => {
                        self.takes_length = matches!(filter.name, "length" | "count")
                            && matches!(input, Some(Expr::GetAttr(get)) if matches!(get.expr, Expr::Var(_)));
                        self.all(input);
                        self.takes_length = false;
                    }
                }
                self.arguments(&filter.args);
            }
            Expr::Test(test) => {
                let missing = LENIENT.empty_state().perform_test(test.name, &[]).err();
                self.known("test", test.name, missing, ErrorKind::UnknownTest);
                let is_about_being_set = matches!(test.name, "defined" | "undefined");
                self.tests_presence = is_about_being_set
                    && matches!(&test.expr, Expr::GetAttr(get) if matches!(get.expr, Expr::Var(_)));
                self.visit_with_usage(&test.expr, is_about_being_set.then(ValueUsage::default));
                self.tests_presence = false;
                self.arguments(&test.args);
            }
            Expr::Call(call) => {
                match &call.expr {
                    Expr::GetAttr(method) => self.method(&method.expr, method.name),
                    function => self.expression(function, None),
                }
                self.arguments(&call.args);
            }
            Expr::List(list) => self.all(&list.items),
            Expr::Tuple(tuple) => self.all(&tuple.items),
            Expr::Map(map) => self.all(map.keys.iter().chain(&map.values)),
        }
    }

    fn known(&mut self, what: &str, name: &str, error: Option<Error>, unknown: ErrorKind) {
        if error.is_some_and(|error| error.kind() == unknown) {
            let problem = self.problem(format!("unknown {what} `{name}`"));
            self.problems
                .push(problem.help(format!("use one of Jinja's built-in {what}s")));
        }
    }

    fn method(&mut self, receiver: &Expr, name: &str) {
        if !METHODS.iter().any(|(method, _)| *method == name) {
            let problem = self.problem(format!("unknown method `{name}`"));
            self.problems
                .push(problem.suggest(name, METHODS.map(|(method, _)| method)));
        }
        self.expression(receiver, None);
    }

    fn field(&mut self, owner: &Expr, name: &str, bound: Option<f64>) {
        match owner {
            Expr::Var(var) => return self.variable(var.id, Some(name), bound),
            Expr::GetItem(item)
                if matches!(&item.expr, Expr::Var(var) if var.id == "messages")
                    && !MESSAGE_FIELDS.contains(&name) =>
            {
                let problem = self.problem(format!("a message has no `{name}`"));
                self.problems.push(problem.suggest(name, MESSAGE_FIELDS));
            }
            _ => {}
        }
        self.expression(owner, None);
    }

    /// The meaning of a variable that exists here and is not a local one.
    fn root(&mut self, name: &str) -> Option<Option<Var>> {
        if BUILT_IN.contains(&name) || self.locals.iter().any(|local| local == name) {
            return None;
        }
        let problem = match ROOTS.iter().find(|(root, ..)| *root == name) {
            Some((_, scopes, var)) if scopes.contains(&self.scope) => return Some(*var),
            Some((_, scopes, _)) => {
                let places: Vec<_> = scopes.iter().map(|scope| scope.phrase()).collect();
                self.problem(format!("`{name}` cannot be read here"))
                    .help(format!("it is known in: {}", places.join(", ")))
            }
            None => self.unknown_variable(name),
        };
        self.problems.push(problem);
        None
    }

    fn unknown_variable(&self, name: &str) -> Problem {
        let problem = self.problem(format!("unknown variable `{name}`"));
        let holds = |root: &&str| {
            self.names
                .fields(root)
                .is_some_and(|mut fields| fields.any(|(field, _)| field == name))
        };
        match ["params", "artifacts", "context"].into_iter().find(holds) {
            Some(root) => problem.help(format!("did you mean `{root}.{name}`?")),
            None => {
                let here = ROOTS
                    .iter()
                    .filter(|(_, scopes, _)| scopes.contains(&self.scope));
                problem.suggest(name, here.map(|(root, ..)| *root))
            }
        }
    }

    fn variable(&mut self, root: &str, field: Option<&str>, bound: Option<f64>) {
        let Some(plain) = self.root(root) else { return };
        let names = self.names;
        let fields = || names.fields(root).into_iter().flatten();
        match (plain, field) {
            (Some(var), None) => self.read(var, bound),
            (None, None) => fields().for_each(|(_, var)| self.read(var, None)),
            (_, Some(field)) => match fields().find(|(name, _)| *name == field) {
                Some((_, var)) => self.read(var, bound),
                None => {
                    let problem = self.problem(format!("unknown variable `{root}.{field}`"));
                    self.problems.push(match (plain, fields().next()) {
                        (Some(_), _) => problem.help(format!("`{root}` has no fields")),
                        (None, Some(_)) => problem.suggest(field, fields().map(|(name, _)| name)),
                        (None, None) => problem.help(format!(
                            "declare it under `{}`",
                            root.replace("uses", "tools")
                        )),
                    });
                }
            },
        }
    }

    fn read(&mut self, var: Var, bound: Option<f64>) {
        let compared = bound.map(|_| ValueUsage {
            compared_up_to: bound,
            ..ValueUsage::default()
        });
        let usage = self.usage.take().or(compared);
        self.used.extend((!self.tests_presence).then_some(var));
        self.looked_into.extend((!self.takes_length).then_some(var));
        let known = self.reads.entry(var).or_insert(Some(ValueUsage::default()));
        *known = known.take().zip(usage).map(|(a, b)| a.and(b));
    }
}

/// A constant number, or the largest in a constant list of them.
fn largest_number(expression: &Expr) -> Option<f64> {
    let items = super::Chain::items(&expression.as_const()?);
    let numbers = items.into_iter().map(|item| f64::try_from(item).ok());
    numbers.reduce(|a, b| Some(a?.max(b?)))?
}
