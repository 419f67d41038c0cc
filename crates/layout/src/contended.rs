//! The JDK classes marked `@Contended`. A dump holds no annotations, so the list is built in.

/// The bytes that the JVM puts on each side of contended fields (`-XX:ContendedPaddingWidth`).
pub const CONTENDED_PADDING: u64 = 128;

/// What a class asks to have padded.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contended {
    pub whole_class: bool,
    /// The fields that are padded together, after all others.
    pub group: &'static [&'static str],
}

impl Contended {
    pub fn of(class: &str, jdk: u32) -> Self {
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
        Self { whole_class, group }
    }
}
