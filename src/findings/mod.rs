//! The kinds of finding and their levels. Each kind has its rule in `check::rules`.

use crate::named::named;
use crate::source::text::{same_word, suggestion};

named! {
    /// A kind's position is its `ruleIndex` in SARIF, so a new kind goes last.
    Kind {
        EndlessLoop = "endless-loop",
        LimitReachable = "limit-reachable",
        Deadlock = "deadlock",
        StarvedJoin = "starved-join",
        RepeatedJoin = "repeated-join",
        WriteConflict = "write-conflict",
        LostUpdate = "lost-update",
        OrderDependent = "order-dependent",
        ReadBeforeWrite = "read-before-write",
        UnseenInput = "unseen-input",
        NeverRuns = "never-runs",
        RepeatedEffect = "repeated-effect",
        OrphanToolCall = "orphan-tool-call",
        ContextOverflow = "context-overflow",
        Poisoning = "poisoning",
        RunError = "run-error",
        Expectation = "expectation",
        InvalidGraph = "invalid-graph",
        UnknownRoute = "unknown-route",
        InvalidUpdate = "invalid-update",
        GotoBesideEdge = "goto-beside-edge",
        UndeclaredKey = "undeclared-key",
        HiddenKey = "hidden-key",
        DiscardedWrite = "discarded-write",
        DuplicatedState = "duplicated-state",
        StaleState = "stale-state",
        MissingThreadId = "missing-thread-id",
        LostCheckpoint = "lost-checkpoint",
        UnresumedPause = "unresumed-pause",
        MissingCheckpointer = "missing-checkpointer",
        PrematureStop = "premature-stop",
        BypassedApproval = "bypassed-approval",
        UnfilledPlaceholder = "unfilled-placeholder",
        DuplicatedInput = "duplicated-input",
        UnusedGuardrail = "unused-guardrail",
        MisplacedHandoff = "misplaced-handoff",
        PinnedTask = "pinned-task",
        UnmatchedLabel = "unmatched-label",
        RouterListener = "router-listener",
        SilentExecutor = "silent-executor",
        UnhandledMessage = "unhandled-message",
        VolatilePrompt = "volatile-prompt",
        UncachedLoop = "uncached-loop",
        UnusedIgnore = "unused-ignore",
    }
}

named! {
    Level { Error = "error", Warning = "warning", }
}

impl Kind {
    /// Reads a name as a user has typed it. The error is help for finding the right one.
    pub(crate) fn typed(name: &str) -> Result<Kind, String> {
        let names = || Kind::ALL.iter().map(|kind| kind.name());
        let position = names().position(|known| same_word(known, name.trim()));
        position.map(|position| Kind::ALL[position]).ok_or_else(|| {
            let part = name.trim().to_lowercase();
            let holding = names().filter(|known| !part.is_empty() && known.contains(&part));
            let help = suggestion(&part, holding).or_else(|| suggestion(&part, names()));
            help.unwrap_or_default()
        })
    }
}

/// What `deny` takes: one kind, or `warnings` for all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Denied {
    Warnings,
    Kind(Kind),
}

impl Denied {
    pub(crate) fn typed(name: &str) -> Result<Denied, String> {
        match same_word(name.trim(), "warnings") {
            true => Ok(Denied::Warnings),
            false => Kind::typed(name).map(Denied::Kind),
        }
    }

    pub(crate) fn covers(self, kind: Kind) -> bool {
        self == Denied::Warnings || self == Denied::Kind(kind)
    }
}
