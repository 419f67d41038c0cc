//! Puts a path into words: its root with the thread and frame, and the field or index of each step.

use heapfold_graph::{Error, Form, Graph, ObjectIndex};
use heapfold_hprof::RootKind;
use heapfold_model::inspect::Step;

use super::items::Items;

/// A longer path is shown by this many steps at each end.
const STEPS_AT_AN_END: usize = 50;

pub(super) fn describe(items: &Items, path: &[ObjectIndex]) -> Result<Vec<Step>, Error> {
    let graph = items.graph;
    let Some(&first) = path.first() else { return Ok(Vec::new()) };
    let omitted = STEPS_AT_AN_END..path.len().saturating_sub(STEPS_AT_AN_END).max(STEPS_AT_AN_END);
    let later = (1..path.len()).filter(|at| !omitted.contains(at)).map(|at| Step {
        steps_omitted: if at == omitted.end { omitted.len() as u64 } else { 0 },
        ..step(graph, path[at], reference(graph, path[at - 1], path[at]))
    });
    Ok([root(items, first)?].into_iter().chain(later).collect())
}

fn step(graph: &Graph, object: ObjectIndex, via: String) -> Step {
    Step {
        id: graph.id(object).to_string(),
        class: graph.class(graph.class_of(object)).name.clone(),
        via,
        ..Step::default()
    }
}

fn reference(graph: &Graph, from: ObjectIndex, to: ObjectIndex) -> String {
    let (classes, class) = (&graph.dump.classes, graph.class_of(from));
    let position = graph.references(from).iter().position(|&target| target == to).unwrap_or_default();
    if let Some(class) = graph.mirrored_class(from).map(|class| &classes[class]) {
        return format!("{}.{}", class.name, class.mirror_references().nth(position).map_or("", |(name, _)| name));
    } else if classes[class].form != Form::Instance {
        return format!("[{position}]");
    }
    classes.full_field_name(graph.reference_slots(class)[position].field)
}

fn root(items: &Items, object: ObjectIndex) -> Result<Step, Error> {
    let graph = items.graph;
    if let Some(class) = graph.mirrored_class(object) {
        return Ok(step(graph, object, format!("class {}", graph.class(class).name)));
    }
    let kinds = graph.roots.iter().filter(|&&(root, _)| root == object).map(|&(_, kind)| kind);
    let kind = kinds.min_by_key(|kind| !matches!(kind, RootKind::Thread { .. }));
    let (words, serial, depth) = match kind.unwrap_or(RootKind::Other) {
        RootKind::JavaFrame { thread, depth } => ("local variable", Some(thread), Some(depth)),
        RootKind::JniLocal { thread, depth } => ("JNI local", Some(thread), Some(depth)),
        RootKind::Thread { thread, .. } => ("running thread", Some(thread), None),
        RootKind::NativeStack { thread } | RootKind::ThreadBlock { thread } => ("native stack", Some(thread), None),
        RootKind::JniGlobal => ("JNI global", None, None),
        RootKind::Monitor => ("monitor in use", None, None),
        RootKind::StickyClass | RootKind::Other => ("held by the JVM", None, None),
    };
    let mut step = step(graph, object, words.to_owned());
    let thread = graph.roots.iter().find_map(|&(object, kind)| match kind {
        RootKind::Thread { thread, trace } if Some(thread) == serial => Some((object, trace)),
        _ => None,
    });
    if let Some((thread, trace)) = thread {
        step.thread = thread_name(items, thread)?;
        step.frame = depth.map(|depth| frame(graph, trace, depth)).transpose()?.flatten();
    }
    Ok(step)
}

fn thread_name(items: &Items, thread: ObjectIndex) -> Result<Option<String>, Error> {
    let (graph, classes) = (items.graph, &items.graph.dump.classes);
    let is_name = |slot: &heapfold_graph::Slot| {
        classes.field_name(slot.field) == "name" && classes[slot.field.class].name == "java.lang.Thread"
    };
    let position = graph.reference_slots(graph.class_of(thread)).iter().position(is_name);
    position.map_or(Ok(None), |position| items.text(graph.references(thread)[position]))
}

fn frame(graph: &Graph, trace: u32, depth: u32) -> Result<Option<String>, Error> {
    let (dump, frame) = (&graph.dump, graph.dump.reader.stacks()?.frame(trace, depth));
    Ok(frame.and_then(|frame| {
        let (class, method) =
            (&dump.classes[dump.classes.by_id(frame.class)?].name, dump.reader.names().symbol(frame.method)?);
        Some(frame.line.map_or_else(|| format!("{class}.{method}"), |line| format!("{class}.{method}:{line}")))
    }))
}
