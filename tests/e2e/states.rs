//! Controls that show their worth, or their fault, only in a later state.

use crate::support::{Project, text};

fn app(body: &str, script: &str) -> Project {
    let head = "<!doctype html><html lang=en><title>Shop</title>";
    Project::empty()
        .file(
            "index.html",
            &format!("{head}<main><h1>Shop</h1>{body}<p id=out></p></main><script src=app.js></script>"),
        )
        .file("app.js", script)
}

#[test]
fn the_last_step_of_a_wizard_is_reached() {
    let script = "let step = 1;
        go.onclick = () => {
          if (step === 3) return finishSetup();
          out.textContent = `Step ${++step}`;
          if (step === 3) go.textContent = 'Finish';
        };";
    let project = app("<button id=go>Continue</button>", script);
    let audit = project.audit(&["--only", "ux"]);
    audit.finding("handler-undefined", "Finish");
    assert_eq!(audit.findings().len(), 1);
    assert!(project.audit(&["--only", "ux", "--depth", "1"]).has_gap("further uses of “Continue”"));
}

#[test]
fn a_control_in_a_panel_that_closes_is_tried_after_its_neighbour() {
    let body = "<button id=opener>Options</button>
        <div id=panel hidden><button id=like>Like</button><button id=zero>Nought</button><button id=dead>Share</button></div>";
    let script = "let likes = 0;
        const set = (to) => { if (to !== likes) out.textContent = `${(likes = to)} likes` };
        const on = (id, work) => document.getElementById(id).addEventListener('click', work);
        on('opener', () => (panel.hidden = !panel.hidden));
        on('like', () => set(likes + 1));
        on('zero', () => set(0));
        on('dead', () => set(likes));
        addEventListener('click', ({target}) => { if (!target.closest('#panel, #opener')) panel.hidden = true });
        var types = {email:!0,password:!0,range:!0,search:!0,tel:!0,text:!0};";
    let audit = app(body, script).audit(&["--only", "ux,security", "--offline"]);
    let serious: Vec<_> = audit.serious().map(|finding| text(&finding["title"])).collect();
    assert_eq!(serious, ["“Share” does nothing"]);
}
