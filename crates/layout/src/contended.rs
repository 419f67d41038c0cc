//! `@Contended`, and the JDK classes marked with it. A dump holds no annotations, so that list is built in.

use std::collections::{BTreeMap, HashMap};

use crate::Field;

/// The bytes that the JVM puts on each side of contended fields (`-XX:ContendedPaddingWidth`).
pub const CONTENDED_PADDING: u64 = 128;

/// What a class asks to have padded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contended {
    /// Whether the class itself is marked.
    pub whole_class: bool,
    /// Each marked field's index among those declared, in order, and its group. With none, it is padded alone.
    pub fields: Vec<(usize, Option<u16>)>,
    /// Whether a static field is marked, which from 15 pads the subclasses and nothing else.
    pub static_field: bool,
}

impl Contended {
    /// The fields that are padded together, in the order that the JVM lays them out.
    pub(crate) fn groups(&self, jdk: u32) -> Vec<Vec<usize>> {
        let mut first_of_group = HashMap::new();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &(field, group) in &self.fields {
            // Before 15 the order is by number, after the fields with no group. From 15 it is by first field.
            let first = group.map_or(field, |group| *first_of_group.entry(group).or_insert(field));
            groups.entry((group.filter(|_| jdk < 15), first)).or_default().push(field);
        }
        groups.into_values().collect()
    }

    /// What the JDK marks in a class of this name.
    pub fn in_jdk(class: &str, declared: &[Field], jdk: u32) -> Self {
        let name = match class.strip_prefix("java.util.concurrent.") {
            Some(name) => name,
            None if class == "java.lang.Thread" => class,
            None => return Self::default(),
        };
        let whole_class = matches!(
            (name, jdk),
            ("ConcurrentHashMap$CounterCell" | "atomic.Striped64$Cell", 8..)
                | ("Exchanger$Node", 8..=23)
                | ("Exchanger$Slot", 24..)
                | ("SubmissionPublisher$BufferedSubscription", 9..)
                | ("ForkJoinPool", 8)
                | ("ForkJoinPool$WorkQueue", 8..=16)
        );
        let group: &[_] = match (name, jdk) {
            ("SubmissionPublisher$BufferedSubscription", 10..) => &["demand", "waiting"],
            ("ForkJoinPool", 9..=18) => &["ctl"],
            ("ForkJoinPool", 19..) => &["ctl", "parallelism"],
            ("ForkJoinPool$WorkQueue", 17..=18) => &["top", "source", "nsteals"],
            ("ForkJoinPool$WorkQueue", 19..=21) => &["top", "source", "nsteals", "access", "phase"],
            ("ForkJoinPool$WorkQueue", 22..) => &["top", "source", "nsteals", "phase", "stackPred", "parking"],
            ("java.lang.Thread", 8..=18) => {
                &["threadLocalRandomSeed", "threadLocalRandomProbe", "threadLocalRandomSecondarySeed"]
            }
            _ => &[],
        };
        let marked = declared.iter().enumerate().filter(|(_, field)| group.contains(&field.name));
        Self { whole_class, fields: marked.map(|(index, _)| (index, Some(0))).collect(), static_field: false }
    }
}
