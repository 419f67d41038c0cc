//! Fields that the VM adds to JDK classes. No dump or class file lists them.

use crate::BasicType::{Byte, Int, Long, Reference, Short};
use crate::{BasicType, Field, Jvm, Release};

/// The fields that the VM appends to those that `class` declares.
pub(crate) fn injected_fields(class: &str, declared: &[Field], jvm: &Jvm) -> Vec<BasicType> {
    let pointer = if jvm.word == 8 { Long } else { Int };
    let declares = |name| declared.iter().any(|field| field.name == name);
    match (class, jvm.release.feature) {
        ("java.lang.Class", 7) => vec![Int, Int, Reference, Reference, Reference],
        ("java.lang.Class", 8..) => {
            [vec![pointer, pointer, Int, Int], vec![Reference; mirror_references(jvm.release)]].concat()
        }
        ("java.lang.ClassLoader", 8..) | ("java.lang.Module", _) | ("java.lang.VirtualThread", 24..) => vec![pointer],
        ("java.lang.String", 17..) | ("java.lang.InternalError", 14..) => vec![Byte],
        ("java.lang.StackFrameInfo", _) => vec![Short],
        ("java.lang.Thread", 19..=20) => vec![pointer, Short],
        ("java.lang.Thread", 21..) => vec![pointer, Int, Short, Byte],
        ("java.lang.invoke.MemberName", ..=7) => vec![Reference, pointer],
        ("java.lang.invoke.MemberName", 8..=9) => vec![Reference, pointer, pointer],
        ("java.lang.invoke.MemberName", _) => vec![pointer],
        ("java.lang.invoke.ResolvedMethodName", _) if declares("vmholder") => vec![pointer],
        ("java.lang.invoke.ResolvedMethodName", _) => vec![Reference, pointer],
        ("java.lang.invoke.MethodHandleNatives$CallSiteContext", ..=11) => vec![pointer],
        ("java.lang.invoke.MethodHandleNatives$CallSiteContext", _) => vec![pointer, Long],
        ("java.lang.invoke.CallSite", 17..) if !declares("context") => vec![pointer, Long],
        ("jdk.internal.vm.StackChunk", ..=23) => vec![Reference, pointer, Int, Byte],
        ("jdk.internal.vm.StackChunk", _) => vec![Reference, pointer, Int, Byte, Byte],
        _ => Vec::new(),
    }
}

/// The protection domain, signers, source file and initialisation lock have each been injected at some time.
fn mirror_references(release: Release) -> usize {
    match release.feature {
        9 | 10 | 25.. => 2,
        // The lock came back in 23 and 21.0.5 (JDK-8333542).
        21 if release.update >= 5 => 4,
        23 => 4,
        _ => 3,
    }
}
