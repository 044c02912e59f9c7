//! The table of `mech pairs`: for a person, as JSON, or as SRDF.

use serde_json::{Map, json};

use super::{Markup, Tag, printable};
use crate::check::{Notation, Setting};
use crate::commands::{Meeting, Pair};
use crate::model::Model;

pub struct PairTable<'a> {
    pub title: &'a str,
    pub model: &'a Model,
    pub pairs: &'a [Pair],
    /// Each name of the model's that stands for another, and that other.
    pub renamed: &'a [(String, String)],
}

impl<'a> PairTable<'a> {
    fn original(&self, name: &'a str) -> &'a str {
        self.renamed.iter().find(|it| it.0 == name).map_or(name, |it| &it.1)
    }

    pub fn names(&self, pair: &Pair) -> [&'a str; 2] {
        pair.bodies.map(|body| self.original(&self.model.bodies[body.0].name))
    }

    pub fn settings(&self, pair: &'a Pair) -> Vec<Setting> {
        pair.at.iter().map(|it| Setting { name: self.original(&it.name).to_owned(), ..*it }).collect()
    }

    pub fn pose(&self, pair: &'a Pair) -> String {
        Notation(&self.model.unit).pose(&self.settings(pair))
    }

    /// The pairs that can meet come last, where they are seen.
    pub fn human(&self) -> String {
        let (mut lines, mut counts) = (Vec::new(), Vec::new());
        let width = self.pairs.iter().map(|pair| self.names(pair).concat().chars().count() + 2).max().unwrap_or(0);
        for meeting in [Meeting::Never, Meeting::Always, Meeting::Sometimes, Meeting::Undecided] {
            let own: Vec<&Pair> = self.pairs.iter().filter(|pair| pair.meeting == meeting).collect();
            counts.extend((!own.is_empty()).then(|| format!("{} {}", own.len(), meeting.name())));
            for pair in own {
                let pose =
                    if meeting == Meeting::Sometimes { format!("at {}", self.pose(pair)) } else { String::new() };
                let note = if pair.is_adjacent && meeting != Meeting::Never { "joined  " } else { "" };
                lines.push(
                    printable(
                        format!("{:9}  {:width$}  {note}{pose}", meeting.name(), self.names(pair).join(", "))
                            .trim_end(),
                    )
                    .into_owned(),
                );
            }
        }
        let is_open = self.pairs.iter().any(|pair| pair.meeting == Meeting::Undecided);
        let help = if is_open {
            "help: raise `--budget`, or assert the `clearance` of such a pair to see what is in the way\n"
        } else {
            ""
        };
        format!(
            "{}\n\n{}: {}\n{help}",
            lines.join("\n"),
            crate::diagnostic::counted(self.pairs.len(), "pair"),
            counts.join(", ")
        )
    }

    pub fn json(&self) -> String {
        let entry = |pair: &'a Pair| {
            let [a, b] = self.names(pair);
            let mut entry = json!({ "a": a, "b": b, "verdict": pair.meeting.name() });
            if matches!(pair.meeting, Meeting::Sometimes | Meeting::Always) {
                entry["at"] =
                    self.settings(pair).into_iter().map(|it| (it.name, json!(it.value))).collect::<Map<_, _>>().into();
            }
            entry
        };
        super::json::pretty(&json!({ "version": 1, "pairs": self.pairs.iter().map(entry).collect::<Vec<_>>() }))
    }

    /// As MoveIt has it, a planner skips joined links too.
    pub fn srdf(&self) -> String {
        let mut out = Markup::new(Tag::new("robot").with("name", self.title));
        for pair in self.pairs {
            let reason = match pair.meeting {
                Meeting::Never => "Never",
                _ if pair.is_adjacent => "Adjacent",
                Meeting::Always => "Always",
                _ => continue,
            };
            let [a, b] = self.names(pair);
            out.add(Tag::new("disable_collisions").with("link1", a).with("link2", b).with("reason", reason));
        }
        out.finish()
    }
}
