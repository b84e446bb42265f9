//! Rhai, with nothing that reaches outside, and with limits on steps and memory.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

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

type Outcome<T> = Result<T, Box<EvalAltResult>>;

/// Built once, since that takes longer than most rules do. The later is searched first.
static MODULES: LazyLock<[Arc<Module>; 2]> = LazyLock::new(|| {
    let mut own = Module::new();
    let refuse = || -> Outcome<()> { Err("a rule cannot sleep".into()) };
    FuncRegistration::new("sleep").set_into_module(&mut own, move |_: i64| refuse());
    FuncRegistration::new("sleep").set_into_module(&mut own, move |_: f64| refuse());
    for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
        own.set_getter_fn(axis, move |position: &mut Array| -> Outcome<Dynamic> {
            position.get(index).cloned().ok_or_else(|| "it is no position".into())
        });
    }
    [StandardPackage::new().as_shared_module(), Arc::new(own)]
});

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
    pub(super) fn new(variables: Vec<(&'static str, Dynamic)>, size: Size) -> Self {
        let mut engine = parser();
        for module in MODULES.iter() {
            engine.register_global_module(Arc::clone(module));
        }
        engine.set_max_array_size(VALUES + 4 * size.values).set_max_map_size(VALUES + 4 * size.values);
        engine.set_max_string_size(TEXT_BYTES + 4 * size.text_bytes);
        // Rhai's own count starts again for each item of `each`.
        let (steps, most) = (Arc::new(AtomicU64::new(0)), STEPS + STEPS_PER_VALUE * size.values as u64);
        let taken = Arc::clone(&steps);
        engine.on_progress(move |_| (taken.fetch_add(1, Ordering::Relaxed) >= most).then_some(Dynamic::UNIT));

        // Each use of a variable gets a copy. So no item changes it for the next, and a closure can read the list that
        // it runs over. The scope holds `()` under its name, unless the rule has a variable of its own there.
        let mut scope = Scope::new();
        for (name, _) in &variables {
            scope.push(*name, ());
        }
        scope.push("it", ());
        let it = Arc::new(Mutex::new(Dynamic::UNIT));
        let item = Arc::clone(&it);
        engine.on_var(move |name, _, context| {
            let is_ours = context.scope().get(name).is_some_and(Dynamic::is_unit);
            if is_ours && name == "it" {
                return Ok(Some(item.lock().unwrap_or_else(PoisonError::into_inner).clone()));
            }
            let Some((_, value)) = variables.iter().find(|(own, _)| is_ours && *own == name) else { return Ok(None) };
            steps.fetch_add(value.as_array_ref().map_or(0, |items| items.len() as u64), Ordering::Relaxed);
            Ok(Some(value.clone()))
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
