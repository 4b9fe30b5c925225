//! The reader and the discovery of stored logs.

use std::fs;
use std::path::{Path, PathBuf};

use dsh_receipts::internal::canonical::canonicalize;
use dsh_receipts::internal::digest::Digest;
use dsh_receipts::internal::dsh::logs::{LogReader, MAX_LINE_BYTES, Problem, Progress, Store};
use tempfile::{TempDir, tempdir};

const HEADER: &str = r#"{"type":"session","version":0,"id":"s","createdAt":7,"delegationDepth":0}"#;

fn event(seq: u64) -> String {
    format!(r#"{{"type":"step/start","seq":{seq},"time":9,"data":{{"step":{seq}}}}}"#)
}

fn frame(lines: &[String]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 3).unwrap();
    encoder.include_checksum(true).unwrap();
    std::io::Write::write_all(&mut encoder, (lines.join("\n") + "\n").as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn put(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// Each event in canonical form, or its fault as `line: problem`.
fn read_path(path: &Path) -> Vec<String> {
    let mut reader = LogReader::open(path, &Progress::default()).unwrap();
    let mut seen = Vec::new();
    while let Some(event) = reader.next_event() {
        seen.push(match event {
            Ok(event) => {
                let (data, seq, time) = (event.data.canonical(), event.seq, event.time);
                let kind = event.kind;
                format!(r#"{{"data":{data},"seq":{seq},"time":{time},"type":"{kind}"}}"#)
            }
            Err(fault) => format!("{}: {}", fault.line.unwrap(), fault.problem),
        });
    }
    seen
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    read_path(&put(&tempdir().unwrap(), name, bytes))
}

fn read_lines(lines: &[&str]) -> Vec<String> {
    read("a.jsonl", format!("{HEADER}\n{}\n", lines.join("\n")))
}

fn canonical(texts: &[impl AsRef<str>]) -> Vec<String> {
    (texts
        .iter()
        .map(|text| canonicalize(text.as_ref()).unwrap()))
    .collect()
}

#[test]
fn packed_rows_become_the_published_events() {
    let events = read_lines(&[
        r#"{"type":"text-chunks","seq0":4,"time0":100,"data":{"turn":1,"step":2,"index":0,"dt":[-3],"texts":["a\ud83d","\"b"]}}"#,
        r#"{"type":"reasoning-chunks","seq0":6,"time0":101,"data":{"turn":1,"step":2,"index":1,"dt":[],"texts":["c"]}}"#,
        r#"{"type":"tool-call-chunks","seq0":7,"time0":102,"data":{"turn":1,"step":2,"index":2,"id":"x","name":"bash","dt":[],"args":["{"]}}"#,
        r#"{"type":"tool-call-chunks","seq0":8,"time0":103,"data":{"turn":1,"step":2,"index":2,"id":"x","dt":[],"args":["}"]}}"#,
    ]);
    let chunk = |seq, time, chunk| {
        let data = format!(r#"{{"turn":1,"step":2,"chunk":{{{chunk}}}}}"#);
        format!(r#"{{"type":"assistant/chunk","seq":{seq},"time":{time},"data":{data}}}"#)
    };
    let expected = [
        chunk(4, 100, r#""type":"text-delta","index":0,"text":"a\ud83d""#),
        chunk(5, 97, r#""type":"text-delta","index":0,"text":"\"b""#),
        chunk(6, 101, r#""type":"reasoning-delta","index":1,"text":"c""#),
        chunk(
            7,
            102,
            r#""type":"tool-call-delta","index":2,"id":"x","name":"bash","argumentsDelta":"{""#,
        ),
        chunk(
            8,
            103,
            r#""type":"tool-call-delta","index":2,"id":"x","argumentsDelta":"}""#,
        ),
    ];
    assert_eq!(events, canonical(&expected));
}

#[test]
fn reading_goes_on_after_a_bad_line() {
    let uneven = r#"{"type":"text-chunks","seq0":4,"time0":1,"data":{"turn":1,"step":2,"index":0,"dt":[1],"texts":["a"]}}"#;
    let without_seq = r#"{"type":"step/end","data":{}}"#;
    let seen = read_lines(&[&event(0), "{oops", uneven, "[]", without_seq, &event(1)]);
    assert_eq!(seen.len(), 6);
    assert!(seen[1].starts_with("3: invalid JSON"), "{seen:?}");
    assert!(seen[2].starts_with("4: malformed packed row"), "{seen:?}");
    assert!(seen[3].starts_with("5: the line is not an event"));
    assert!(seen[4].starts_with("6: the line is not an event"));
    assert_eq!(seen[5..], canonical(&[event(1)]));
}

#[test]
fn a_log_saved_by_an_editor_reads_like_a_clean_one() {
    let saved = format!("\u{feff}{HEADER}\r\n\r\n{}\r\n \n{}", event(0), event(1));
    assert_eq!(read("a.jsonl", saved), canonical(&[event(0), event(1)]));
}

#[test]
fn a_log_cut_at_any_byte_gives_a_prefix_and_says_that_it_is_torn() {
    let events = [event(0), event(1), event(2)];
    let header = frame(&[HEADER.into()]);
    let compressed = [header.clone(), frame(&events[..1]), frame(&events[1..])].concat();
    let plain = format!("{HEADER}\n{}\n", events.join("\n")).into_bytes();
    for (name, bytes, start, clean_cuts) in [
        ("a.jsonl.zstd", compressed, header.len(), 3),
        ("a.jsonl", plain, HEADER.len() + 1, 7),
    ] {
        let mut clean = 0;
        for end in start..=bytes.len() {
            let mut seen = read(name, &bytes[..end]);
            let torn = seen.pop_if(|last| last.ends_with("in the middle of a write"));
            clean += usize::from(torn.is_none());
            assert_eq!(seen, canonical(&events[..seen.len()]), "{name} at {end}");
        }
        assert_eq!(clean, clean_cuts, "{name}");
        assert_eq!(read(name, &bytes).len(), 3);
    }
}

#[test]
fn a_wrong_checksum_is_damage() {
    let mut bytes = [frame(&[HEADER.into()]), frame(&[event(0)])].concat();
    *bytes.last_mut().unwrap() ^= 1;
    let seen = read("a.jsonl.zstd", bytes);
    assert!(seen.last().unwrap().contains("zstd data is damaged"));
}

#[test]
fn a_line_past_the_limit_ends_the_log() {
    let mebibyte = zstd::encode_all(&vec![b'x'; 1 << 20][..], 1).unwrap();
    let line = mebibyte.repeat((MAX_LINE_BYTES >> 20) as usize + 1);
    let seen = read("a.jsonl.zstd", [frame(&[HEADER.into()]), line].concat());
    assert_eq!(seen, ["2: the line is longer than the limit of 256 MiB"]);
}

#[test]
fn deep_nesting_is_read() {
    let data = "[".repeat(100_000) + &"]".repeat(100_000);
    let line = format!(r#"{{"data":{data},"seq":0,"time":1,"type":"x"}}"#);
    assert_eq!(read_lines(&[&line]), [line]);
}

#[test]
fn a_snapshot_is_numbered_by_position() {
    let seen = read_lines(&[
        r#"{"type":"text-chunks","data":{"turn":1,"step":1,"index":0,"dt":[0],"texts":["a","b"]}}"#,
        r#"{"type":"step/end","data":{}}"#,
    ]);
    assert_eq!(seen[2], r#"{"data":{},"seq":2,"time":7,"type":"step/end"}"#);
}

#[test]
fn discovery_names_what_it_cannot_read_and_goes_on() {
    let home = tempdir().unwrap();
    let header = |version: &str| HEADER.replace(":0,", &format!(":{version},")) + "\n";
    put(&home, "sessions/p/s/session.jsonl", header("0"));
    put(&home, "sessions/p/s/session.v4.jsonl", header("4"));
    put(&home, "sessions/p/s/session.v2.jsonl", header("2"));
    put(&home, "sessions/p/s/notes.jsonl", "{}\n");
    put(&home, "sessions/p/t/session.v5.jsonl", header("5"));
    put(&home, "sessions/p/u/session.jsonl.zstd", "not zstd at all");
    let store = Store::in_home(home.path());
    assert_eq!((store.logs.len(), store.other_files.len()), (3, 1));
    let current = store.current();
    assert_eq!((current.len(), current[0].format), (1, 4));
    let problems: Vec<_> = (store.unreadable.iter().map(|fault| &fault.problem)).collect();
    assert!(matches!(
        problems[..],
        [Problem::NewerFormat(5), Problem::Corrupt(_)]
    ));
    assert!(store.may_hide(&Digest::of_session_id("u")));
    assert!(!store.may_hide(&Digest::of_session_id("v")));

    put(&home, "sessions/.segments/sessions.sqlite", "");
    assert!(Store::in_home(home.path()).may_hide(&Digest::of_session_id("v")));
}

#[test]
fn a_newer_fork_inherits_up_to_its_last_mark() {
    let header = r#"{"type":"session","version":4,"id":"s","createdAt":7,"isSeeded":true}"#;
    let mark = |seq, data| {
        format!(r#"{{"type":"session/end-seed","seq":{seq},"time":1,"data":{{{data}}}}}"#)
    };
    let inherited = r#""inherited":true"#;
    let lines = [
        header.to_owned(),
        mark(0, inherited),
        event(1),
        mark(2, inherited),
        mark(3, ""),
    ];
    let folder = tempdir().unwrap();
    let store = Store::at(&put(&folder, "fork.jsonl.zstd", frame(&lines)));
    assert_eq!(store.logs[0].inherited_events(), 2);
}
