//! The worked example of docs/relocation.md is what the engine really writes.

use report::{Reloc, RelocRecord, Tier, Which};

use crate::support::{Lab, manually, view};

const PAGE: &str = include_str!("../../docs/relocation.md");

fn stream(lab: &mut Lab, tier: Tier) -> Reloc {
    let (function, tier) = ("add".into(), Some(tier));
    view!(
        lab,
        Reloc {
            function,
            opt: Which::Current,
            tier,
            bytes: false,
            mask: Vec::new(),
            move_by: None,
            steps: false
        }
    )
}

fn quoted_bytes(record: &RelocRecord) -> String {
    let bytes: Vec<String> = record.bytes.iter().map(|byte| format!("{:02x}", byte.value)).collect();
    format!("`{}`", bytes.join(" "))
}

#[test]
fn the_page_shows_the_real_bytes() {
    manually(|lab| {
        let example = PAGE.split_once("```js").unwrap().1;
        lab.run(example.split_once("```").unwrap().0.trim_start());
        let rows = example.lines().filter(|line| line.starts_with("| `"));
        let shown = rows.map(|row| {
            let cells: Vec<&str> = row.split('|').map(str::trim).collect();
            [1, 4, 5, 6].map(|column| cells[column].to_owned())
        });
        let baseline = stream(lab, Tier::Baseline);
        let real = baseline.records.iter().map(|record| {
            let data = record.data.map_or(String::new(), |data| data.to_string());
            [quoted_bytes(record), record.pc.to_string(), format!("`{}`", record.mode), data]
        });
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(real));
        assert!(example.contains(&format!("for {} bytes of code", baseline.code_size)));

        let first = quoted_bytes(&stream(lab, Tier::Optimized).records[0]);
        assert!(example.contains(&first), "{first}");
    });
}
