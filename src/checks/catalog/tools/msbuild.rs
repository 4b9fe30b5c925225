//! What MSBuild prints, in English and in the 13 languages of its resource files.

use super::prelude::*;

/// The count of errors, around a pattern for the number.
macro_rules! error_count {
    ($number:literal) => {
        &[
            concat!(
                "    ",
                $number,
                r" (Error\(s\)|Errores|Erreur\(s\)|Erro\(s\)|Fehler|Hata)$"
            ),
            concat!("    ", $number, " (エラー|个错误|個錯誤)$"),
            concat!(
                "    (Počet chyb|Errori|Liczba błędów|Ошибок): ",
                $number,
                "$"
            ),
            concat!("    오류 ", $number, "개$"),
        ]
    };
}

/// The terminal logger's last line, around a pattern for the result.
macro_rules! closing_line {
    ($result:expr) => {
        &[
            concat!(
                "(Build|Sestavení|Compilación|Générer|Compilazione|Kompiluj|Construir|Сборка) (",
                $result,
                r").* (in|za|en|dans|w|em|через) [\d.,]+(s| Sek\.| с)$"
            ),
            concat!(r"[\d.,]+ 秒後に .*(", $result, ").* をビルド$"),
            concat!(r"(\d+ .+ )?(", $result, r") 빌드\([\d.,]+초\)$"),
            concat!(r#""[\d.,]+" sn'de .*("#, $result, ").* oluşturun$"),
            concat!(r"在 [\d.,]+ 秒(内生成|內建置) (", $result, ")"),
        ]
    };
}

/// These serve both as patterns and as text.
const SUCCEEDED: &[&str] = &[
    "Build succeeded.",
    "Vytváření sestavení bylo úspěšně dokončeno.",
    "Der Buildvorgang wurde erfolgreich ausgeführt.",
    "Compilación correcta.",
    "La génération a réussi.",
    "Compilazione completata.",
    "ビルドに成功しました。",
    "빌드했습니다.",
    "Kompilacja powiodła się.",
    "Compilação com êxito.",
    "Сборка успешно завершена.",
    "Oluşturma başarılı oldu.",
    "已成功生成。",
    "建置成功。",
];

pub(super) const MSBUILD: Format = Format {
    name: "dotnet-build",
    kind: Kind::Build,
    streams: Streams::Stdout,
    rules: &[
        Rule::fixed(
            closing_line!(
                "succeeded|úspěšné|uspělo|[Ee]rfolgreich|realizado correctamente|correcto|a réussi|\
                 operazione riuscita|completato|powodzenie|zakończono powodzeniem|êxito|успешно|\
                 başarılı|成功|已成功|성공"
            ),
            Sign::PASSED.unless(&[]),
        ),
        Rule::fixed(
            closing_line!(
                "failed|neúspěšné|selhalo|Fehlgeschlagen|fehlerhaft|erróneo|error|échec|a échoué|\
                 non riuscito|niepowodzenie|zakończono niepowodzeniem|falhou|сбой|başarısız|失敗|\
                 失败|실패"
            ),
            Sign::FAILED,
        ),
        Rule::fixed(error_count!(r"[1-9]\d*"), Sign::FAILED),
        Rule::judged(SUCCEEDED, |place| {
            SUCCEEDED
                .contains(&place.line)
                .then_some(Sign::PASSED.unless(&[]))
        }),
        Rule::judged(error_count!("0"), no_errors),
        Rule::fixed(
            &[
                r"Build FAILED\.$",
                r"Sestavení SE NEZDAŘILO\.$",
                r"Fehler beim Buildvorgang\.$",
                r"ERROR al compilar\.$",
                r"ÉCHEC de la build\.$",
                r"Compilazione NON RIUSCITA\.$",
                r"ビルドに失敗しました。$",
                r"빌드하지 못했습니다\.$",
                r"Kompilacja NIE POWIODŁA SIĘ\.$",
                r"FALHA da compilação\.$",
                r"Ошибка сборки\.$",
                r"Oluşturma BAŞARISIZ OLDU\.$",
                r"生成失败。$",
                r"建置失敗。$",
            ],
            Sign::Fails,
        ),
    ],
};

/// The words `error` and `warning` in these lines are never translated.
pub(super) const MSBUILD_ERRORS: Format = Format {
    name: "msbuild-errors",
    kind: Kind::Build,
    streams: Streams::Stdout,
    rules: &[Rule::fixed(
        &[
            r"( +\d+>)?\S.*: error( [A-Za-z]+\d*)? ?: .*\[.+\.(\w*proj|slnx?)(::.+)?\]$",
            r"\S.*\.(\w*proj|slnx?)(\(\d+,\d+\))? ?: error [A-Z]+\d+: ",
            r"MSBUILD : error MSB\d+: ",
        ],
        Sign::Fails,
    )],
};

/// The count alone proves nothing: a build whose worker processes cannot start, as in a sandbox,
/// fails with no error and no warning. Warnings show that it got past that, and they are what
/// pushes the verdict out of a `tail`. Where the verdict is in view, it is the summary.
fn no_errors(place: &Place) -> Option<Sign> {
    let warnings = place.find_above(|line| line.starts_with("    ") && numbers(line).len() == 1)?;
    let has_verdict = place.above.iter().any(|line| SUCCEEDED.contains(line));
    (numbers(warnings) != [0] && !has_verdict).then_some(Sign::PASSED)
}
