//! An expression of a rule, compiled when the config is read.

use std::collections::BTreeSet;
use std::sync::Arc;

use rhai::{AST, ASTNode, Expr, Scope};
use schemars::JsonSchema;
use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};

use super::engine::{parser, without_position};
use crate::measures;

const VARIABLES: [&str; 10] =
    ["path", "class", "groups", "game", "measures", "nodes", "materials", "textures", "clips", "it"];

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "String")]
pub(super) struct Script {
    text: String,
    ast: Arc<AST>,
    /// What it reads. Nothing else is worked out for it.
    variables: BTreeSet<String>,
    measures: BTreeSet<String>,
    game_values: BTreeSet<String>,
}

impl Script {
    pub(super) fn compile(text: &str) -> Result<Self, String> {
        let mut scope = Scope::new();
        for name in VARIABLES {
            scope.push(name, ());
        }
        let ast = parser().compile_with_scope(&scope, text).map_err(|error| match error.err_type() {
            rhai::ParseErrorType::VariableUndefined(name) => {
                format!("there is no variable `{name}`: a rule can read {}", VARIABLES.join(", "))
            }
            _ => format!("this is not valid Rhai: {}", without_position(error.to_string(), error.position())),
        })?;
        let mut script = Self {
            text: text.into(),
            ast: Arc::new(AST::empty()),
            variables: BTreeSet::new(),
            measures: BTreeSet::new(),
            game_values: BTreeSet::new(),
        };
        let names_each_measure = ast.walk(&mut |path: &[ASTNode]| {
            if let Some(ASTNode::Expr(expression)) = path.last() {
                script.note(expression);
            }
            !is_all_measures(path)
        });
        if !names_each_measure {
            return Err("a measure is taken only if it is named, as in `measures.triangles`".into());
        }
        match script.measures.iter().find(|name| measures::find(name).is_none()) {
            Some(name) => Err(unknown_measure(name)),
            None => Ok(Self { ast: Arc::new(ast), ..script }),
        }
    }

    fn note(&mut self, expression: &Expr) {
        if let Expr::Variable(variable, ..) = expression {
            self.variables.insert(variable.1.to_string());
        }
        let (Expr::Dot(chain, ..) | Expr::Index(chain, ..)) = expression else { return };
        let Expr::Variable(variable, ..) = &chain.lhs else { return };
        match (variable.1.as_str(), &field_names(&chain.rhs)[..]) {
            ("measures", [name, ..]) => _ = self.measures.insert(name.to_string()),
            ("game", ["bodies", name, ..]) => _ = self.game_values.insert(format!("bodies.{name}")),
            ("game", [name, ..]) if *name != "bodies" => _ = self.game_values.insert(name.to_string()),
            _ => {}
        }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn uses(&self, variable: &str) -> bool {
        self.variables.contains(variable)
    }

    pub(super) fn measures(&self) -> &BTreeSet<String> {
        &self.measures
    }

    pub(super) fn game_values(&self) -> &BTreeSet<String> {
        &self.game_values
    }
}

/// Whether the last node of a path is `measures` as a whole, and not the way to one of them.
fn is_all_measures(path: &[ASTNode]) -> bool {
    let is_measures =
        |expression: &Expr| matches!(expression, Expr::Variable(variable, ..) if variable.1 == "measures");
    if !matches!(path.last(), Some(ASTNode::Expr(expression)) if is_measures(expression)) {
        return false;
    }
    match path.iter().nth_back(1) {
        Some(ASTNode::Expr(Expr::Dot(chain, ..) | Expr::Index(chain, ..))) => {
            !is_measures(&chain.lhs) || field_names(&chain.rhs).is_empty()
        }
        // This is how a closure captures it.
        Some(ASTNode::Expr(Expr::FnCall(call, _))) => call.name != "curry",
        Some(ASTNode::Stmt(rhai::Stmt::FnCall(call, _))) => call.name != "curry",
        _ => true,
    }
}

/// The names at the start of what follows a variable, as in `.bodies.party` or `["extras.weight"]`.
fn field_names(chain: &Expr) -> Vec<&str> {
    match chain {
        Expr::Property(property, _) => vec![property.2.as_str()],
        Expr::StringConstant(text, _) => vec![text.as_str()],
        Expr::Dot(rest, ..) | Expr::Index(rest, ..) => {
            let mut names = field_names(&rest.lhs);
            if !names.is_empty() {
                names.extend(field_names(&rest.rhs));
            }
            names
        }
        _ => Vec::new(),
    }
}

fn unknown_measure(name: &str) -> String {
    if name == "extras" {
        return "write a measure whose name has a dot as measures[\"extras.KEY\"]".into();
    }
    let nearest = measures::common_names().iter().min_by_key(|known| strsim::damerau_levenshtein(known, name));
    format!("there is no measure `{name}`; the nearest is `{}`", nearest.unwrap_or(&""))
}

impl AsRef<AST> for Script {
    fn as_ref(&self) -> &AST {
        &self.ast
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Script {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Self::compile(&String::deserialize(source)?).map_err(de::Error::custom)
    }
}
