//! An export on its way back into a ledger.

use reflexion_detect::Masker;
use reflexion_gate::{Gate, Settings, read_steps};
use reflexion_ledger::Ledger;

use crate::folder::Folder;
use crate::{runtime, seeds};

#[test]
fn ledger_import() {
    let (folder, runtime) = (Folder::new(), runtime());
    let store = |number: usize| folder.root().join(format!("{number}.db")).display().to_string();
    let mut export = Vec::new();
    runtime.block_on(async {
        let gate = Gate::open(Settings::load(folder.root()).unwrap(), &store(0), None).await.unwrap();
        let steps = read_steps(seeds("steps")[0].as_bytes()).map(|step| step.unwrap().1).collect();
        gate.judge(steps).await.unwrap();
        gate.ledger().export(&mut export).await.unwrap();
    });
    let export = String::from_utf8(export).unwrap();
    let first = export.lines().next().unwrap().to_owned();
    let (mut empty, mut made) = (None, 0);
    reflexion_fuzz::bytes("ledger_import", 100, &[export, first], |input| {
        let ledger = empty.take().unwrap_or_else(|| {
            made += 1;
            runtime.block_on(Ledger::open(&store(made), Masker::default())).unwrap()
        });
        let (imported, verified) = runtime.block_on(async { (ledger.import(input).await, ledger.verify().await) });
        let verified = verified.unwrap();
        assert!(verified.damage.is_none(), "an import damaged the ledger");
        assert_eq!(verified.records, imported.as_ref().map_or(0, |all| all.records), "all or nothing");
        empty = imported.is_err().then_some(ledger);
        imported.map_or_else(|error| error.to_string(), |_| "imported".to_owned())
    });
}
