//! The `unused-ignore` finding. `check::suppression` makes it, once all other findings are known.

use super::rule::{Manual, Rule};
use crate::findings::Level;

pub(crate) struct UnusedIgnore;

impl Rule for UnusedIgnore {
    fn manual(&self) -> Manual {
        Manual {
            summary: "An `agentprim: ignore` comment hides no finding",
            details: "The comment names a kind that does not exist, or no finding of that kind marks its \
                line. Such a comment is misspelt, misplaced or out of date, and could hide a later fault. \
                A kind that is allowed counts as used, and so does every kind where flags narrow the check or \
                change the design.",
            level: Level::Warning,
            other_level_when: "",
            fix: "remove the comment, or move it to a line that the finding marks",
            example: "fault-was-fixed.faulty.yaml",
        }
    }
}
