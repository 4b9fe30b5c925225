//! What `dotnet test` prints, in English and in the 13 languages of its resource files. Every
//! language gives the counts in the same order.

use super::prelude::*;

/// One fragment for each project, with no closing line.
pub(super) const DOTNET_TEST: Format = Format {
    name: "dotnet-test",
    kind: Kind::Test,
    streams: Streams::Both,
    rules: &[
        Rule::judged(
            &[r"[^\s\d!][^\d!]*! *(-|–|—|:)\D+ \d+\D+ \d+\D+ \d+\D+ \d+\D.* - .+\.(dll|exe)\b"],
            project,
        ),
        Rule::judged(
            &[
                r"Test Run Successful\.$",
                r"Testovací běh byl úspěšný\.$",
                r"Der Testlauf war erfolgreich\.$",
                r"La serie de pruebas se ejecutó correctamente\.$",
                r"Série de tests réussie\.$",
                r"L'esecuzione dei test è riuscita\.$",
                r"テストの実行に成功しました。$",
                r"테스트를 실행했습니다\.$",
                r"Przebieg testu zakończony powodzeniem\.$",
                r"Execução de Teste Bem-sucedida\.$",
                r"Тестовый запуск выполнен\.$",
                r"Test Çalıştırması Başarılı\.$",
                r"测试运行成功。$",
                r"測試回合成功。$",
            ],
            verbose_project,
        ),
        Rule::fixed(
            &[
                r"Test Run Failed\.$",
                r"Testovací běh nebyl úspěšný\.$",
                r"Fehler beim Testlauf\.$",
                r"No se pudo ejecutar la serie de pruebas\.$",
                r"Échec de la série de tests\.$",
                r"L'esecuzione dei test non è riuscita\.$",
                r"テストの実行に失敗しました。$",
                r"테스트 실행이 실패했습니다\.$",
                r"Przebieg testu nie powiódł się\.$",
                r"Falha na Execução de Teste\.$",
                r"Сбой тестового запуска\.$",
                r"Test Çalıştırması Başarısız\.$",
                r"测试运行失败。$",
                r"測試回合失敗。$",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[
                r"Test Run (Canceled|Aborted)(\.| with error .*)$",
                r"Testovací běh se (zrušil|přerušil)",
                r"Testlauf abgebrochen\.$",
                r"Der Testlauf wurde mit dem Fehler ",
                r"Serie de pruebas (cancelada|anulada)\.$",
                r"La serie de pruebas se ha anulado ",
                r"Série de tests (annulée|abandonnée)\.$",
                r"Désolé\.\.\. Nous n’avons pas pu procéder à la série de tests",
                r"Esecuzione dei test (annullata|interrotta)",
                r"テスト(の)?実行が.*(取り消|中止)されました。$",
                r"테스트 실행이 .*(취소|중단)되었습니다\.$",
                r"Przebieg test(u|owy) został (anulowany|przerwany)",
                r"Execução de Teste (Cancelada|Anulada|Abortada)",
                r"Тестовый запуск (отменен|прерван)",
                r"Test Çalıştırması (İptal Edildi|Durduruldu|.+ hatasıyla durduruldu)",
                r"测试运行已(取消|中止)",
                r"測試(回合|執行)已(取消|中止)",
            ],
            Sign::Fails,
        ),
        Rule::fixed(
            &[
                r"The active test run was aborted\. ",
                r"Aktivní testovací běh se přerušil\. ",
                r"Der aktive Testlauf wurde abgebrochen\. ",
                r"Se ha anulado la serie de pruebas activa\. ",
                r"La série de tests active a été abandonnée\. ",
                r"L'esecuzione dei test attivi è stata interrotta\. ",
                r"アクティブなテストの実行が中止されました。",
                r"활성 테스트 실행이 중단되었습니다\. ",
                r"Aktywny przebieg testu został przerwany\. ",
                r"A execução de teste ativa foi anulada\. ",
                r"Активный тестовый запуск прерван\. ",
                r"Etkin test çalıştırması iptal edildi\. ",
                r"活动的测试运行已中止。",
                r"使用中的測試回合已中止。",
            ],
            Sign::Fails,
        ),
        Rule::judged(&[r"  \S.* \[(< )?\d+ m?[smh]( \d+ m?[sm])?\]$"], |place| {
            let is_word = |word: &&str| {
                place.line[2..]
                    .strip_prefix(word)
                    .is_some_and(|rest| rest.starts_with(' '))
            };
            FAILED.iter().any(is_word).then_some(Sign::Fails)
        }),
        Rule::fixed(
            &[
                r"No test (matches the given testcase filter|is available in) ",
                r"Žádný test neodpovídá danému filtru|V .+ nejsou dostupné žádné testy\. ",
                r"Kein Test entspricht dem angegebenen |In .+ ist kein Test verfügbar\. ",
                r"Ninguna prueba coincide con el filtro|No hay ninguna prueba disponible en ",
                r"Aucun test (ne correspond au filtre|n'est disponible dans) ",
                r"Nessun test corrisponde al filtro|Non ci sono test disponibili in ",
                r"指定のテストケース フィルター .+ に一致するテストは|.+ で使用できるテストはありません。",
                r".+(일치하는 테스트가|에서 테스트를 사용할 수) 없습니다\.",
                r"Żaden test nie jest zgodny z |W elemencie .+ nie są dostępne żadne testy\. ",
                r"Nenhum teste corresponde ao filtro|Não há nenhum teste disponível em ",
                r"Нет тестов, соответствующих |В .+ нет доступных тестов\. ",
                r".+( ile eşleşen test| içinde hiç test) yok",
                r"没有测试匹配 |.+ 中没有可用测试。",
                r"沒有任何測試符合 |.+ 中未提供任何測試。",
            ],
            Sign::part(Outcome::NoTests),
        ),
        Rule::judged(
            &[
                r"Test summary: total: \d",
                r"Souhrn testu: celkem: \d",
                r"Testzusammenfassung: insgesamt: \d",
                r"Resumen de pruebas: total: \d",
                r"Récapitulatif du test\xC2\xA0: total\xC2\xA0: \d",
                r"Riepilogo test: totale: \d",
                r"テスト概要: 合計: \d",
                r"테스트 요약: 합계: \d",
                r"Podsumowanie testu: łącznie: \d",
                r"Resumo\xC2\xA0do teste: total: \d",
                r"Сводка теста: всего: \d",
                r"Test özeti: toplam: \d",
                r"测试摘要: 总计: \d",
                r"測試摘要: 總計: \d",
            ],
            terminal_summary,
        ),
        Rule::judged(
            &[
                r"Test run summary: ",
                r"Souhrn testovacího běhu: ",
                r"Testlaufzusammenfassung: ",
                r"Resumen de la serie de pruebas: ",
                r"Résumé de série de tests\xC2\xA0: ",
                r"Riepilogo esecuzione test: ",
                r"テストの実行の概要: ",
                r"테스트 실행 요약: ",
                r"Podsumowanie przebiegu testu: ",
                r"Resumo da execução de teste: ",
                r"Сводка тестового запуска: ",
                r"Test çalıştırması özeti: ",
                r"测试运行摘要: ",
                r"測試回合摘要： ",
            ],
            platform_summary,
        ),
    ],
};

/// VSTest's word for a test or project that failed.
const FAILED: &[&str] = &[
    "Failed",
    "Neúspěšné",
    "Fehler",
    "Con error",
    "Échoué",
    "Non superato",
    "失敗",
    "실패",
    "Niepowodzenie",
    "Com falha",
    "Не пройден",
    "Başarısız",
    "失败",
];
/// Microsoft.Testing.Platform's word for a run that passed.
const PASSED: &[&str] = &[
    "Passed",
    "Úspěšné",
    "Bestanden",
    "Correcta",
    "Réussite",
    "Superato",
    "成功",
    "통과",
    "Powodzenie",
    "Aprovado",
    "Пройден",
    "Başarılı",
    "已通过",
];

fn project(place: &Place) -> Option<Sign> {
    let (verdict, counts) = place.line.split_once('!')?;
    let [failed, passed, skipped, ..] = numbers(counts)[..] else {
        return None;
    };
    let outcome = tally(passed, failed.max(FAILED.contains(&verdict).into()));
    Some(Sign::fragment(outcome).counting(Counts {
        passed,
        failed,
        skipped,
    }))
}

/// The total follows, and then each count that is not zero: passes behind five spaces, and skips
/// behind four.
fn verbose_project(place: &Place) -> Option<Sign> {
    let mut counts = (place.below.iter().take(SUMMARY_LINES)).filter(|line| {
        line.contains([':', '：']) && line.ends_with(|last: char| last.is_ascii_digit())
    });
    let (total, first) = (counts.next()?, counts.next()?);
    let passed = if first.starts_with("     ") {
        *numbers(first).first()?
    } else {
        0
    };
    let skipped = numbers(total).first()?.saturating_sub(passed);
    Some(counted(Sign::fragment, passed, 0, skipped))
}

/// The terminal logger sums up all projects, and reports a crash in the build's verdict below.
fn terminal_summary(place: &Place) -> Option<Sign> {
    let [_, failed, passed, skipped, ..] = numbers(place.line)[..] else {
        return None;
    };
    Some(counted(Sign::run, passed, failed, skipped))
}

/// The total and the failed, passed and skipped tests follow, each on a line of its own.
fn platform_summary(place: &Place) -> Option<Sign> {
    let counts: Vec<u64> = place
        .below
        .iter()
        .take(SUMMARY_LINES)
        .filter(|line| line.starts_with("  "))
        .filter_map(|line| line.rsplit_once(": ")?.1.parse().ok())
        .collect();
    let has_passed = PASSED
        .iter()
        .any(|word| place.line.contains(&format!(" {word}!")));
    match (has_passed, counts.as_slice()) {
        (true, &[_, failed, passed, skipped, ..])
        | (false, &[_, failed @ (1..), passed, skipped]) => {
            Some(counted(Sign::run, passed, failed, skipped))
        }
        (true, _) => None,
        (false, [0, ..] | [_, 0, 0, _]) => Some(Sign::NO_TESTS),
        (false, _) => Some(Sign::FAILED),
    }
}
