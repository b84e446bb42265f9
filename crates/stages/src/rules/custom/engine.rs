//! Rhai, with nothing that reaches outside, and with limits on steps and memory.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rhai::packages::{Package, StandardPackage};
use rhai::{AST, Array, Dynamic, Engine, EvalAltResult, FuncRegistration, Module, OptimizationLevel, Position, Scope};

/// For one rule on one model. Each limit grows with what the model gives the rule to read.
const STEPS: u64 = 500_000;
const STEPS_PER_VALUE: u64 = 100;
const VALUES: usize = 10_000;
const TEXT_BYTES: usize = 100_000;
const DEEPEST: usize = 32;
const DEEPEST_CALL: usize = 8;
const MOST_VARIABLES: usize = 64;

/// How much a model gives a rule to read.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) values: usize,
    pub(super) text_bytes: usize,
}

pub(super) struct Variable {
    pub(super) name: &'static str,
    /// Gives a copy of its value.
    pub(super) read: Box<dyn Fn() -> Dynamic + Send + Sync>,
}

type Outcome<T> = Result<T, Box<EvalAltResult>>;

thread_local! {
    /// To build an engine takes longer than most rules do, and threads that share one slow each other down.
    static SPARE_ENGINE: Cell<Option<Engine>> = const { Cell::new(None) };
}

fn new_engine() -> Engine {
    let mut own = Module::new();
    let refuse = || -> Outcome<()> { Err("a rule cannot sleep".into()) };
    FuncRegistration::new("sleep").set_into_module(&mut own, move |_: i64| refuse());
    FuncRegistration::new("sleep").set_into_module(&mut own, move |_: f64| refuse());
    for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
        own.set_getter_fn(axis, move |position: &mut Array| -> Outcome<Dynamic> {
            position.get(index).cloned().ok_or_else(|| "it is no position".into())
        });
    }
    let mut engine = parser();
    // The later is searched first.
    engine.register_global_module(StandardPackage::new().as_shared_module()).register_global_module(Arc::new(own));
    engine
}

/// A raw engine prints nothing, and the crate is built with no clock and no modules.
pub(super) fn parser() -> Engine {
    let mut engine = Engine::new_raw();
    engine.disable_symbol("eval");
    engine.set_strict_variables(true).set_fail_on_invalid_map_property(true);
    // Its cases match by type, so `1 =>` would never match a measure, and the rule would pass.
    engine.disable_symbol("switch");
    // The optimiser would drop a branch, and with it a misspelt name.
    engine.set_optimization_level(OptimizationLevel::None);
    engine
        .set_max_expr_depths(2 * DEEPEST, DEEPEST)
        .set_max_call_levels(DEEPEST_CALL)
        .set_max_variables(MOST_VARIABLES);
    engine
}

/// Runs one rule on one model.
pub(super) struct Runner {
    engine: Engine,
    scope: Scope<'static>,
    /// The item of `each` that is being judged.
    it: Arc<Mutex<Dynamic>>,
}

impl Runner {
    pub(super) fn new(variables: Vec<Variable>, size: Size) -> Self {
        let mut engine = SPARE_ENGINE.take().unwrap_or_else(new_engine);
        engine.set_max_array_size(VALUES + 4 * size.values).set_max_map_size(VALUES + 4 * size.values);
        engine.set_max_string_size(TEXT_BYTES + 4 * size.text_bytes);
        // Rhai's own count starts again for each item of `each`.
        let (steps, most) = (Arc::new(AtomicU64::new(0)), STEPS + STEPS_PER_VALUE * size.values as u64);
        let taken = Arc::clone(&steps);
        engine.on_progress(move |_| (taken.fetch_add(1, Ordering::Relaxed) >= most).then_some(Dynamic::UNIT));

        // Each use of a variable gets a copy. So no item changes it for the next, and a closure can read the list that
        // it runs over. The scope holds `()` under its name, unless the rule has a variable of its own there.
        let mut scope = Scope::new();
        for variable in &variables {
            scope.push(variable.name, ());
        }
        scope.push("it", ());
        let it = Arc::new(Mutex::new(Dynamic::UNIT));
        let item = Arc::clone(&it);
        engine.on_var(move |name, _, context| {
            let is_ours = context.scope().get(name).is_some_and(Dynamic::is_unit);
            if is_ours && name == "it" {
                return Ok(Some(item.lock().unwrap_or_else(PoisonError::into_inner).clone()));
            }
            let Some(variable) = variables.iter().find(|own| is_ours && own.name == name) else { return Ok(None) };
            let value = (variable.read)();
            steps.fetch_add(value.as_array_ref().map_or(0, |items| items.len() as u64), Ordering::Relaxed);
            Ok(Some(value))
        });
        Self { engine, scope, it }
    }

    pub(super) fn run(&mut self, script: &impl AsRef<AST>, it: Option<&Dynamic>) -> Result<Dynamic, String> {
        let length = self.scope.len();
        *self.it.lock().unwrap_or_else(PoisonError::into_inner) = it.cloned().unwrap_or_default();
        let result = self.engine.eval_ast_with_scope::<Dynamic>(&mut self.scope, script.as_ref());
        self.scope.rewind(length);
        result.map_err(|error| describe(&error))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        SPARE_ENGINE.set(Some(std::mem::replace(&mut self.engine, Engine::RAW)));
    }
}

fn describe(error: &EvalAltResult) -> String {
    match error.unwrap_inner() {
        EvalAltResult::ErrorTerminated(..) => "it takes too many steps".into(),
        EvalAltResult::ErrorDataTooLarge(..) | EvalAltResult::ErrorTooManyVariables(_) => {
            "it takes too much memory".into()
        }
        EvalAltResult::ErrorPropertyNotFound(name, _) => format!("there is no field `{name}`"),
        other => without_position(other.to_string(), other.position()),
    }
}

/// Rhai counts lines within the expression, and a reader would take them for the file's.
pub(super) fn without_position(message: String, position: Position) -> String {
    message.replace(&format!(" ({position})"), "")
}
