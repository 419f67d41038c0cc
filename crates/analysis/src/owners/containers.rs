//! The JDK classes that owners are seen through, and what each of their fields is for.
//!
//! The table covers JDK 5 and later at once: a release that lacks a class or a field never matches it.
//! Fields left out are not followed. Most are links backwards, or cached views, and lead nowhere new.

use Role::*;

/// What a container's field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// More of the same container: a table, a node, a wrapped collection.
    Inside,
    /// The map behind a set, whose keys are the set's elements.
    SetOfKeys,
    /// An array of keys and values in turn.
    Pairs,
    /// An array of a map's values.
    Values,
    Element,
    Key,
    Value,
    /// The one object in a box such as `Optional`, which adds nothing to the owner's name.
    Content,
    /// The same, held weakly.
    Referent,
}

/// Whether a class is a container of its own, or a part that a program gets only by asking another for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Whole,
    View,
    /// An array of these is a map's own table.
    Node,
}

type Fields = &'static [(&'static str, Role)];

/// A container class's kind and fields, or `None` for any other class.
pub(super) fn container(class: &str) -> Option<(Kind, Fields)> {
    let name = class.strip_prefix("java.")?;
    let name = ["util.concurrent.atomic.", "util.concurrent.", "util.", "lang."]
        .iter()
        .find_map(|package| name.strip_prefix(package))?;
    let of_kind = |kind| move |fields| (kind, fields);
    whole(name)
        .map(of_kind(Kind::Whole))
        .or(view(name).map(of_kind(Kind::View)))
        .or(node(name).map(of_kind(Kind::Node)))
}

fn whole(name: &str) -> Option<Fields> {
    Some(match name {
        "ArrayList" | "Vector" => &[("elementData", Inside)],
        "ArrayDeque" | "ImmutableCollections$ListN" | "ImmutableCollections$SetN" => &[("elements", Inside)],
        "Arrays$ArrayList" => &[("a", Inside)],
        "PriorityQueue" | "PriorityBlockingQueue" => &[("queue", Inside), ("q", Inside)],
        "DelayQueue" => &[("q", Inside)],
        "ArrayBlockingQueue" => &[("items", Inside)],
        "CopyOnWriteArrayList" | "AtomicReferenceArray" => &[("array", Inside)],
        "CopyOnWriteArraySet" => &[("al", Inside)],
        "LinkedList" | "LinkedBlockingDeque" => &[("first", Inside), ("header", Inside)],
        "LinkedBlockingQueue" | "LinkedTransferQueue" | "ConcurrentLinkedQueue" | "ConcurrentLinkedDeque" => {
            &[("head", Inside)]
        }
        "HashMap" | "Hashtable" | "WeakHashMap" | "ThreadLocal$ThreadLocalMap" | "ConcurrentHashMap$Segment" => {
            &[("table", Inside)]
        }
        "ConcurrentHashMap" => &[("table", Inside), ("nextTable", Inside), ("segments", Inside)],
        "ConcurrentSkipListMap" => &[("head", Inside)],
        "TreeMap" => &[("root", Inside)],
        "Properties" => &[("map", Inside), ("defaults", Inside)],
        "EnumMap" => &[("vals", Values)],
        "IdentityHashMap" | "ImmutableCollections$MapN" => &[("table", Pairs)],
        "HashSet" | "ConcurrentHashMap$CollectionView" => &[("map", SetOfKeys)],
        "TreeSet" | "ConcurrentSkipListSet" | "Collections$SetFromMap" => &[("m", SetOfKeys)],
        "Collections$UnmodifiableCollection"
        | "Collections$SynchronizedCollection"
        | "Collections$CheckedCollection" => &[("c", Inside)],
        "Collections$UnmodifiableMap" | "Collections$SynchronizedMap" | "Collections$CheckedMap" => &[("m", Inside)],
        "Collections$AsLIFOQueue" => &[("q", Inside)],
        "Collections$SingletonList" | "Collections$SingletonSet" | "Collections$CopiesList" => &[("element", Element)],
        "Collections$SingletonMap" => &[("k", Key), ("v", Value)],
        "ImmutableCollections$Map1" => &[("k0", Key), ("v0", Value)],
        "ImmutableCollections$List12"
        | "ImmutableCollections$List1"
        | "ImmutableCollections$List2"
        | "ImmutableCollections$Set12"
        | "ImmutableCollections$Set1"
        | "ImmutableCollections$Set2" => &[("e0", Element), ("e1", Element)],
        "AbstractMap$SimpleEntry" | "AbstractMap$SimpleImmutableEntry" | "KeyValueHolder" => {
            &[("key", Key), ("value", Value)]
        }
        "Optional" | "AtomicReference" => &[("value", Content)],
        "AtomicMarkableReference" | "AtomicStampedReference" => &[("pair", Inside)],
        "AtomicMarkableReference$Pair" | "AtomicStampedReference$Pair" => &[("reference", Content)],
        "CompletableFuture" => &[("result", Content)],
        "ref.Reference" => &[("referent", Referent)],
        // Their own fields only repeat what a superclass's reach.
        "AbstractMap"
        | "LinkedHashMap"
        | "Collections$UnmodifiableList"
        | "Collections$SynchronizedList"
        | "Collections$CheckedList"
        | "Collections$UnmodifiableSortedSet"
        | "Collections$SynchronizedSortedSet"
        | "Collections$UnmodifiableNavigableSet"
        | "Collections$SynchronizedNavigableSet"
        | "Collections$UnmodifiableSortedMap"
        | "Collections$SynchronizedSortedMap"
        | "Collections$UnmodifiableNavigableMap"
        | "Collections$SynchronizedNavigableMap"
        | "Collections$CheckedSortedSet"
        | "Collections$CheckedNavigableSet"
        | "Collections$CheckedSortedMap"
        | "Collections$CheckedNavigableMap"
        | "Collections$CheckedQueue" => &[],
        _ => return None,
    })
}

fn view(name: &str) -> Option<Fields> {
    Some(match name {
        "HashMap$KeySet"
        | "LinkedHashMap$LinkedKeySet"
        | "Hashtable$KeySet"
        | "WeakHashMap$KeySet"
        | "IdentityHashMap$KeySet" => &[("this$0", SetOfKeys)],
        "TreeMap$KeySet" | "ConcurrentSkipListMap$KeySet" => &[("m", SetOfKeys)],
        "HashMap$Values"
        | "HashMap$EntrySet"
        | "LinkedHashMap$LinkedValues"
        | "LinkedHashMap$LinkedEntrySet"
        | "TreeMap$Values"
        | "TreeMap$EntrySet" => &[("this$0", Inside)],
        "TreeMap$NavigableSubMap" | "ConcurrentSkipListMap$SubMap" => &[("m", Inside)],
        "ArrayList$SubList" | "AbstractList$SubList" | "ImmutableCollections$SubList" => {
            &[("root", Inside), ("this$0", Inside)]
        }
        "ReverseOrderListView"
        | "ReverseOrderDequeView"
        | "ReverseOrderSortedSetView"
        | "ReverseOrderSortedMapView" => &[("base", Inside)],
        _ => return None,
    })
}

fn node(name: &str) -> Option<Fields> {
    Some(match name {
        "HashMap$Node" | "HashMap$Entry" | "Hashtable$Entry" | "ConcurrentHashMap$HashEntry" => {
            &[("key", Key), ("value", Value), ("next", Inside)]
        }
        "ConcurrentHashMap$Node" | "ConcurrentSkipListMap$Node" => {
            &[("key", Key), ("val", Value), ("value", Value), ("next", Inside)]
        }
        "ConcurrentHashMap$TreeBin" => &[("first", Inside)],
        "ConcurrentSkipListMap$Index" => &[("node", Inside)],
        "TreeMap$Entry" => &[("key", Key), ("value", Value), ("left", Inside), ("right", Inside)],
        "WeakHashMap$Entry" | "ThreadLocal$ThreadLocalMap$Entry" => {
            &[("referent", Key), ("value", Value), ("next", Inside)]
        }
        "LinkedList$Node"
        | "LinkedList$Entry"
        | "LinkedBlockingQueue$Node"
        | "LinkedBlockingDeque$Node"
        | "LinkedTransferQueue$Node"
        | "LinkedTransferQueue$DualNode"
        | "ConcurrentLinkedQueue$Node"
        | "ConcurrentLinkedDeque$Node" => &[("item", Element), ("element", Element), ("next", Inside)],
        "LinkedHashMap$Entry"
        | "HashMap$TreeNode"
        | "ConcurrentHashMap$TreeNode"
        | "ConcurrentHashMap$ForwardingNode" => &[],
        _ => return None,
    })
}

/// Whether the elements of arrays of this class are parts of a container, and not what it contains.
pub(super) fn is_table(array_class: &str) -> bool {
    let element = array_class.strip_circumfix("[L", ";").unwrap_or_default();
    element.ends_with("ConcurrentHashMap$Segment") || container(element).is_some_and(|(kind, _)| kind == Kind::Node)
}
