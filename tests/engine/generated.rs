//! The quick run of the differential test. `cutaway fuzz --count 20000` is the long one.

#[test]
fn generated_programs_print_the_same_in_every_mode() {
    // A build with assertions is twenty times as slow.
    let (binary, count) = crate::programs::release_build()
        .map_or((env!("CARGO_BIN_EXE_cutaway").into(), 8), |binary| (binary, 40));
    let mut command = std::process::Command::new(binary);
    let done = command.args(["fuzz", "--count", &count.to_string(), "--findings", "1"]).output().unwrap();
    let report = String::from_utf8_lossy(&done.stdout);
    assert!(done.status.success(), "{report}");
    for expected in
        [&*format!("{count} programs"), "functions optimized", "OSR entries", "eager deopts", "soft deopts"]
    {
        assert!(report.contains(expected), "no {expected}: {report}");
    }
    // They are too rare to count on in a few programs.
    assert!(count < 40 || report.contains("lazy deopts"), "{report}");
}

/// `cutaway fuzz --patterns --count 50000` is the long run.
#[test]
fn generated_patterns_match_as_in_node() {
    if std::process::Command::new("node").arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "CI needs node");
        return eprintln!("skipped: there is no node to compare with");
    }
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cutaway"));
    let done = command.args(["fuzz", "--patterns", "--count", "2000", "--findings", "1"]).output().unwrap();
    let report = String::from_utf8_lossy(&done.stdout);
    assert!(done.status.success() && report.contains("2000 patterns, 0 with a finding"), "{report}");
}
