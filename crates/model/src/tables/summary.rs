//! The tables of every export: the findings of `heapfold DUMP` and `histo`, under their JSON keys.

use super::{Column, Emit, Rows, Stored, TABLES_VERSION, Table};
use crate::histogram::ClassRow;
use crate::strings::FieldRow;
use crate::summary::Summary;

table! {
    /// One row for each dump. Where `error` is set, the figures are null.
    "dumps", indexed by []:
    struct DumpRecord<'a> {
        /// The format version of the tables.
        schema: u32,
        /// Why the dump could not be read at all.
        error: Option<&'a str>,
        /// False if the dump is damaged or could not be read.
        complete: bool,
        /// The first thing that is wrong with a damaged dump.
        damage: Option<&'a str>,
        /// The JDK's feature release.
        jdk: Option<u32>,
        /// The JDK with its update.
        jdk_version: Option<&'a str>,
        /// Every object in the file, live or not.
        objects: Option<u64>,
        /// The size of those objects.
        heap_bytes: Option<u64>,
        /// The size of the live objects.
        live_bytes: Option<u64>,
        /// The size of an object's header.
        header: Option<u32>,
        /// The size of a reference.
        reference: Option<u32>,
        /// Objects start at multiples of this.
        alignment: Option<u32>,
        /// The live Strings.
        strings_count: Option<u64>,
        /// The different texts among them.
        strings_distinct: Option<u64>,
        /// Their size, arrays included.
        strings_bytes: Option<u64>,
        /// The verdict on the flag: `enable`, `leave-off` or `already-on`.
        verdict: Option<&'a str>,
        /// The reason for the verdict.
        reason: Option<&'a str>,
        /// Why there is no verdict.
        withheld: Option<&'a str>,
        /// The heap that the flag frees, or with the flag already on, has yet to free.
        heap_saved_bytes: Option<u64>,
        /// The native memory of the flag's table.
        table_bytes: Option<u64>,
        /// The saving less the table.
        net_bytes: Option<i64>,
        /// What a flag that is already on has gained so far, net of its table.
        realised_net_bytes: Option<i64>,
        /// What compact object headers would free.
        compact_headers_bytes: Option<u64>,
    }
}

impl<'a> DumpRecord<'a> {
    /// The row of a dump, from its findings or from the error that prevented them.
    pub fn of(path: &'a str, outcome: &'a Result<Summary, String>) -> Self {
        let blank = Self { dump: path, schema: TABLES_VERSION, ..Self::default() };
        let Summary { dump, strings, flag, withheld, compact_headers_bytes, .. } = match outcome {
            Ok(summary) => summary,
            Err(error) => return Self { error: Some(error), ..blank },
        };
        let flag = flag.as_ref();
        Self {
            complete: dump.complete,
            damage: dump.damage.first().map(String::as_str),
            jdk: dump.jdk,
            jdk_version: dump.jdk_version.as_deref(),
            objects: Some(dump.objects),
            heap_bytes: Some(dump.heap_bytes),
            live_bytes: dump.live.map(|live| live.bytes),
            header: Some(dump.layout.header),
            reference: Some(dump.layout.reference),
            alignment: Some(dump.layout.alignment),
            strings_count: Some(strings.count),
            strings_distinct: strings.distinct,
            strings_bytes: Some(strings.bytes),
            verdict: flag.map(|flag| flag.verdict.name()),
            reason: flag.map(|flag| flag.reason.as_str()),
            withheld: withheld.as_deref(),
            heap_saved_bytes: flag.map(|flag| flag.cost.heap_saved_bytes),
            table_bytes: flag.map(|flag| flag.cost.table_bytes),
            net_bytes: flag.map(|flag| flag.cost.net_bytes),
            realised_net_bytes: flag.and_then(|flag| flag.realised_net_bytes),
            compact_headers_bytes: *compact_headers_bytes,
            ..blank
        }
    }
}

table! {
    /// One row for each class that has objects in a dump, live or not.
    "classes", indexed by []:
    struct ClassRecord<'a> {
        /// The name, as `jcmd GC.class_histogram` spells it.
        name: &'a str,
        /// Its objects.
        instances: u64,
        /// Their shallow size.
        bytes: u64,
    }
}

impl<'a> ClassRecord<'a> {
    /// The rows of a histogram.
    pub fn rows(dump: &'a str, classes: &'a [ClassRow]) -> Rows<'a> {
        Rows::new(Self::TABLE, move |emit| {
            for &ClassRow { ref name, instances, bytes } in classes {
                Self { dump, name, instances, bytes }.emit(emit);
            }
        })
    }
}

table! {
    /// One row for each owner of live Strings in a dump.
    "fields", indexed by []:
    struct FieldRecord<'a> {
        /// The field that a programmer would edit.
        owner: &'a str,
        /// The String objects that it holds.
        strings: u64,
        /// The different texts among them.
        distinct: u64,
        /// Its share of the arrays that the flag frees.
        flag_bytes: u64,
        /// What the heap loses if this owner alone holds one String per value.
        intern_bytes: u64,
        /// What a weak interner adds.
        interner_bytes: u64,
        /// The fix: `enum`, `intern` or `none`.
        advice: &'a str,
        /// What the fix saves, net of any interner. Negative where interning would lose.
        fix_net_bytes: i64,
        /// Duplicate Strings that this fix alone leaves, because other owners hold them too.
        co_owned_bytes: u64,
    }
}

impl<'a> FieldRecord<'a> {
    /// The rows of a dump's owners.
    pub fn rows(dump: &'a str, fields: &'a [FieldRow]) -> Rows<'a> {
        let record = move |row: &'a FieldRow| Self {
            dump,
            owner: &row.owner,
            strings: row.strings,
            distinct: row.distinct,
            flag_bytes: row.flag_bytes,
            intern_bytes: row.intern_bytes,
            interner_bytes: row.interner_bytes,
            advice: row.advice.name(),
            fix_net_bytes: row.fix_net_bytes(),
            co_owned_bytes: row.co_owned_bytes,
        };
        Rows::new(Self::TABLE, move |emit| fields.iter().for_each(|row| record(row).emit(emit)))
    }
}
