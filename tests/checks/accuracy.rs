//! The reading and scoring of labelled files.

use std::fs;

use crate::labelled::{self, Ratio, Row, Score};

const ROWS: &str = r#"{"tool":"bash","command":"pytest | tail","categories":["test"],"masked":true}
{"tool":"pwsh","command":"tsc; cat build.txt","categories":["typecheck","lint"],"masked":false}
{"tool":"bash","command":"ls tests","categories":[],"masked":null}
"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Row>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    labelled::read(file.path())
}

fn ratios(text: &str, classify: fn(&Row) -> labelled::Answer) -> [(usize, usize); 3] {
    Score::of(&read(text).unwrap(), classify)
        .ratios()
        .map(|Ratio { right, of }| (right, of))
}

#[test]
fn pairs_and_masks_are_counted() {
    assert_eq!(
        ratios(ROWS, labelled::by_analysis),
        [(2, 2), (2, 3), (1, 2)]
    );
    assert_eq!(
        ratios(ROWS, labelled::by_keywords),
        [(2, 3), (2, 3), (1, 2)]
    );
}

#[test]
fn a_file_from_windows_reads_like_a_clean_one() {
    let text = format!("\u{feff}{}", ROWS.replace('\n', "\r\n \r\n"));
    assert_eq!(
        ratios(&text, labelled::by_analysis),
        ratios(ROWS, labelled::by_analysis)
    );
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_cause() {
    for (bytes, cause) in [
        (
            ROWS.replace("pwsh", "fish").into_bytes(),
            "line 2: unknown variant `fish`",
        ),
        (
            ROWS.replace("lint", "style").into_bytes(),
            "line 2: unknown variant `style`",
        ),
        (
            ROWS.replace("true", "null").into_bytes(),
            "line 1: a row with categories needs `masked`",
        ),
        (ROWS[..ROWS.len() - 3].into(), "line 3: EOF"),
        (b"\xff\xfe{\0".into(), "valid UTF-8"),
        (b"\n".into(), "holds no commands"),
    ] {
        let error = read(bytes).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
