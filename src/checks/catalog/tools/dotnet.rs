//! .NET and PowerShell.

use super::msbuild::{MSBUILD, MSBUILD_ERRORS};
use super::prelude::*;
use super::vstest::DOTNET_TEST;

pub const TOOLS: &[Tool] = &[
    tool(&["dotnet"])
        .checks(&[
            // Only these options make it sum up the build too.
            TEST.needs(
                "-v --verbosity -v:n -v:normal -v:d -v:detailed --tl \
                --tl:on -tl -tl:on",
            )
            .prints(&[DOTNET_TEST, MSBUILD, MSBUILD_ERRORS]),
            TEST,
            check("dotnet-build", Build)
                .on(&["build", "publish", "pack", "msbuild"])
                .prints(&[MSBUILD, MSBUILD_ERRORS])
                .idle(BUILDS_NOTHING)
                .valued(DOTNET_VALUED)
                .filters("-f --framework --no-dependencies")
                .widens("-warnaserror --warnaserror /warnaserror"),
            check("dotnet-format", Lint)
                .on(&["format", "csharpier"])
                .formats_unless("--verify-no-changes --check check")
                .prints(&[MSBUILD_ERRORS])
                .valued("-v --include --diagnostics --severity")
                .filters("--include --diagnostics")
                .modes("whitespace style analyzers format check"),
        ])
        .wraps(&[wrapper(Launches).on(&["tool run"])])
        .chores(
            "new add remove list package reference restore clean sln nuget tool workload sdk \
             build-server dev-certs user-secrets help",
        ),
    tool(&["msbuild", "xbuild"]).checks(&[check("msbuild", Build)
        .prints(&[MSBUILD, MSBUILD_ERRORS])
        .idle(BUILDS_NOTHING)]),
    tool(&["invoke-pester"]).checks(&[check("pester", Test).lenient_unless("-CI -EnableExit")]),
    tool(&["invoke-scriptanalyzer"])
        .checks(&[check("script-analyzer", Lint).lenient_unless("-EnableExit")]),
];

const DOTNET_VALUED: &str = "-c -f -r -o -v -l -a -s -e --runtime --arch --os --settings \
    --results-directory --collect --artifacts-path --blame-hang-timeout";
const BUILDS_NOTHING: &str = "-t:Clean /t:Clean -t:Restore /t:Restore --no-build -pp -preprocess \
    -ts -targets";
const TEST: Runner = check("dotnet-test", Test)
    .on(&["test", "vstest"])
    .prints(&[DOTNET_TEST, MSBUILD_ERRORS])
    .idle("--list-tests -t -lt --ListTests")
    .valued(DOTNET_VALUED)
    .filters("-f --framework --filter-class --filter-method --treenode-filter")
    .other_suite("-s --settings")
    .lenient_with("--ignore-exit-code")
    .one_part(is_project)
    .includes_part_of(&["dotnet-build"]);

/// A project file, an assembly, or a folder that is named as test projects are.
fn is_project(operand: &str) -> bool {
    let endings = [
        "proj",
        ".dll",
        ".Test",
        ".Tests",
        ".UnitTests",
        ".IntegrationTests",
    ];
    let path = operand.trim_end_matches(['/', '\\']);
    endings.iter().any(|ending| path.ends_with(ending))
}
