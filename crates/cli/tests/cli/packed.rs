//! Dumps that arrive compressed, in archives, through pipes or several to a file, and files that are no dumps.

use std::io::{Cursor, Write};
use std::process::Stdio;

use flate2::{Compression, GzBuilder};
use heapfold_dump_builder::HeapBuilder;

use crate::support::dumps::{CONTAINERS, SHOP, Saved, unpacked};
use crate::support::{command, heapfold, json};

fn gzip(builder: GzBuilder, bytes: &[u8]) -> Vec<u8> {
    // Stored blocks keep a small dump long enough to be read in several parts.
    let mut packed = builder.write(Vec::new(), Compression::none());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn tar(files: &[&[u8]]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (index, bytes) in files.iter().enumerate() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, format!("file-{index}"), *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(files: &[&[u8]]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (index, bytes) in files.iter().enumerate() {
        archive.start_file(format!("file-{index}"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_packing_gives_the_plain_dump_s_figures_and_a_cut_one_never_passes() {
    let dump = unpacked(CONTAINERS[0]);
    let expected = json([Saved::new(&dump).path()]);
    let members: Vec<_> = dump.chunks(100_000).flat_map(|chunk| gzip(GzBuilder::new(), chunk)).collect();
    let tar_gz = gzip(GzBuilder::new(), &tar(&[b"notes", &dump]));
    for packed in [members, zstd::encode_all(&dump[..], 1).unwrap(), zip(&[b"notes", &dump]), tar_gz] {
        assert_eq!(json([Saved::new(&packed).path()]), expected);
        let cut = heapfold([Saved::new(&packed[..packed.len() * 9 / 10]).path()]);
        assert!(matches!(cut.status, Some(3 | 4)), "{}", cut.stderr);
    }
}

#[test]
fn the_jvm_s_gzip_is_read_in_blocks_and_its_checksums_count() {
    let mut heap = HeapBuilder::jdk(21);
    let strings: Vec<_> = (0..40_000).map(|index| heap.string(&format!("{:020}", index % 1000))).collect();
    let array = heap.object_array(&strings);
    heap.root(array);
    let (names, sub_records) = heap.parts();
    let segments = sub_records.chunks(2000).map(|run| heapfold_dump_builder::record(0x1C, &run.concat()));
    let records = segments.chain([heapfold_dump_builder::record(0x2C, &[])]);
    let mut packed = gzip(GzBuilder::new().comment("HPROF BLOCKSIZE=1048576"), &names);
    packed.extend(records.flat_map(|record| gzip(GzBuilder::new(), &record)));
    assert_eq!(json([Saved::new(&packed).path()]), json([Saved::new(heap.bytes()).path()]));

    let text = packed.windows(20).rposition(|window| window == b"00000000000000000777").unwrap();
    packed[text] = b'1';
    heapfold([Saved::new(&packed).path()]).exits(4).complains("corrupt");
}

#[test]
fn a_pipe_gives_the_file_s_figures() {
    let mut child = command().args(["-", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&unpacked(SHOP)).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap(), json([SHOP]));
}

#[test]
fn several_dumps_in_one_file_are_listed_and_never_added() {
    let dumps = CONTAINERS.map(unpacked);
    for both in [dumps.concat(), tar(&[&dumps[0], &dumps[1]])] {
        let both = Saved::new(both);
        heapfold(["histo", both.path()]).exits(2).complains("--dump-index 0").complains("--dump-index 1");
        heapfold(["histo", both.path(), "--dump-index", "2"]).exits(2).complains("--dump-index 1");
        for (index, alone) in ["0", "1"].into_iter().zip(CONTAINERS) {
            assert_eq!(json([both.path(), "--dump-index", index]), json([alone]));
        }
    }
}

#[test]
fn what_is_no_dump_is_refused_by_name_with_the_next_step() {
    let phd = b"\0\x12portable heap dump\0\0\0\x06";
    let cases: [(&[u8], _, _); 9] = [
        (b"", "empty", "copied"),
        (b"[0.010s][info][gc] Using G1\n", "text", "heapfold log"),
        (b"BZh91AY&SY", "bzip2", "bzip2 -dc"),
        (b"\xfd7zXZ\0\0", "xz", "xz -dc"),
        (b"FLR\0\0\x02", "JFR", "GC.heap_dump"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x04\0", "core file", "jhsdb"),
        (phd, "PHD", "MAT"),
        (&gzip(GzBuilder::new(), phd), "PHD", "MAT"),
        (&zip(&[b"notes"]), "holds no HPROF", "GC.heap_dump"),
    ];
    for (bytes, name, next_step) in cases {
        let file = Saved::new(bytes);
        heapfold([file.path()]).exits(3).complains(file.path()).complains(name).complains(next_step);
    }
    heapfold(["missing.hprof"]).exits(3).complains("missing.hprof");
    heapfold(["crates"]).exits(3).complains("directory");
}
