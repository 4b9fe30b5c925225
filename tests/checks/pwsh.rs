//! What PowerShell runs, and whose exit code survives under `pwsh -Command`. `?` marks a masked check.

use dsh_receipts::internal::shell::Shell;

use crate::support::{cases, masks};

fn found(command: &str) -> String {
    masks(command, Shell::Pwsh)
}

#[rustfmt::skip]
cases! { found;
    empty: "" => "";
    mention: "Write-Host 'pytest'; Test-Path build # npm test" => "";
    here_string: "@'\npytest\n'@ | Set-Content run.ps1" => "";
    block_comment: "<# pytest #> tsc" => "typecheck";
    any_case: "NPM test" => "test";
    windows_path: ".\\venv\\Scripts\\python.exe -m pytest tests\\test_a.py::A::b -v --tb=short" => "test";
    call_operator: "& \"C:\\Program Files\\Go\\bin\\go.exe\" test ./..." => "test";
    program_in_variable: "$py = 'C:\\py\\python.exe'; & $py -m pytest" => "test";
    environment: "$env:CI = 'true'; $env:PATH += ';C:\\bin'; npm test" => "test";
    gradle_wrapper: ".\\gradlew.bat :app:test --tests \"a.B\" --no-daemon" => "test";
    maven_property: "mvn -q test -Dtest=A#b -Dmaven.test.skip=false" => "test";
    scoped_package: "pnpm --filter @scope/web run build" => "build";
    separator: "npm run test -- --run src/a.test.ts" => "test";
    comma_in_argument: "ruff check . --select E,F" => "lint";
    option_with_colon: "dotnet build App.sln -p:Configuration=Release /m -v:q" => "build";
    option_with_quoted_value: "npx jest --testPathPattern=\"a|b\" --maxWorkers=2" => "test";
    toolchain: "cargo +nightly clippy --all-targets -- -D warnings" => "lint";
    continued_line: "pytest `\n  -q" => "test";
    crlf_lines: "cd app\r\nnpm test\r\n" => "test";
    other_text: "Write-Host \"检查 ✓\"; pytest 测试.py" => "test";
    drive: "cd D:\\app\\src; go vet ./..." => "lint";
    script: "powershell -ExecutionPolicy Bypass -File .\\scripts\\run-tests.ps1" => "test";
    cmd: "cmd /c \"npm run build 2>&1\"" => "build";
    uncalled_function: "function Check { pytest }" => "";

    final_cmdlet: "pytest 2>&1 | Select-Object -Last 5" => "test";
    filtered: "pytest 2>&1 | Select-String -Pattern 'passed|failed' | ForEach-Object { $_.Line }" => "test";
    stopped_early: "pytest | Select-Object -First 5" => "test?";
    stopped_through_a_block: "pytest | ForEach-Object { $_ } | select -first 5" => "test?";
    later_statement: "pytest; Write-Output \"exit: $LASTEXITCODE\"" => "test?";
    chain: "tsc && pytest" => "typecheck test";
    fallback: "pytest || echo no" => "test?";
    exit_with_last_code: "pytest | Out-String; echo done; exit $LASTEXITCODE" => "test";
    last_code_of_another: "pytest; git status; exit $LASTEXITCODE" => "test?";
    code_of_the_outer_shell: "pwsh -Command \"pytest; exit $LASTEXITCODE\"" => "test?";
    evaluated: "Invoke-Expression 'npm test'" => "test?";
    guarded: "tsc; if ($LASTEXITCODE -ne 0) { exit 1 }; pytest" => "typecheck test";
    stop_preference: "$ErrorActionPreference = 'Stop'; pytest; echo done" => "test?";
    assigned: "$out = pytest 2>&1; $out | Select-Object -Last 5" => "test?";
    parenthesized: "(pytest) | Select-Object -Last 5" => "test?";
    script_block: "& { pytest }" => "test?";
    called_function: "function Check { pytest }; check" => "test?";
    looped: "foreach ($f in 'a','b') { node --check $f }" => "check?";
    tried: "Push-Location app; try { npm test } finally { Pop-Location }" => "test?";
    background: "pytest &" => "test?";
    pester: "Invoke-Pester -Path .\\tests" => "test?";
}
