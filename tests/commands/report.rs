//! The report, as headless Chromium shows it. These tests need `chromium` on the `PATH`.

use crate::{Project, SPEC};
use std::fmt::Write;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --user-data-dir=profile --dump-dom";

/// Helpers for the expression that a test evaluates. They run in a frame's parent, so that the
/// page is loaded as it was written.
const HARNESS: &str = r#"<!doctype html><meta charset="utf-8"><iframe src="page.html"></iframe><script>
onload = () => {
  const page = frames[0].document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).filter((it) => it.checkVisibility()).map((it) => it.textContent.trim());
  const type = (text) => { all("input")[0].value = text; all("input")[0].dispatchEvent(new Event("input")); };
  const result = (() => { BODY })();
  document.body.textContent = "RESULT" + [...new TextEncoder().encode(JSON.stringify(result))] + "RESULT";
};
</script>"#;

impl Project {
    /// Opens `page.html`, and runs the body of a JavaScript function on it.
    fn browse(&self, body: &str) -> serde_json::Value {
        self.write("harness.html", HARNESS.replace("BODY", body));
        let mut chromium = self.command("chromium", FLAGS);
        #[cfg(unix)]
        if rustix::process::geteuid().is_root() {
            chromium.arg("--no-sandbox");
        }
        chromium.arg("--allow-file-access-from-files").arg(self.path("harness.html"));
        let output = chromium.output().unwrap_or_else(|error| {
            panic!("this test needs Chromium, and cannot run `chromium` from the PATH: {error}")
        });
        let dom = String::from_utf8_lossy(&output.stdout);
        let bytes = dom
            .split("RESULT")
            .nth(1)
            .and_then(|it| it.split(',').map(|it| it.parse().ok()).collect());
        let bytes: Vec<u8> =
            bytes.unwrap_or_else(|| panic!("{dom}\n{}", String::from_utf8_lossy(&output.stderr)));
        serde_json::from_slice(&bytes).unwrap()
    }
}

#[test]
fn the_page_shows_a_run_and_can_be_searched() {
    let project = Project::new();
    project.write("files.qtl", format!("prop calm : !crash\n{SPEC}"));
    project.write("trace.csv", "open,a\nclose,x21\ntick\nclose,x2\nclose,x2\n");
    project.dejavu("check files.qtl trace.csv --report page.html").gives(1, "3 errors");
    let found = project.browse(
        r#"const numbers = () => texts("td:first-child");
        const seen = { title: texts("h1"), badges: texts(".badge"), worst: texts("button code"),
          bars: all(".plot i").map((it) => it.title), events: texts(".names code"), all: numbers(),
          unfolded: all(".why li:first-child").map((it) => it.checkVisibility()) };
        type("OPENED 21"); seen.typed = numbers();
        all("button")[0].click(); seen.clicked = numbers();
        all(".why summary")[1].click(); seen.second = all(".why")[1].querySelector("li").checkVisibility();
        seen.requests = all("[src], [href]").length + frames[0].performance.getEntriesByType("resource").length;
        return seen;"#,
    );
    let expected = serde_json::json!({
        "title": ["1 of 2 properties violated"], "badges": ["3 violations", "Not exercised"], "worst": ["x2", "x21"],
        "bars": ["1 violation at event 2", "1 violation at event 4", "1 violation at event 5"],
        "events": ["close", "open", "crash", "tick"], "all": ["2", "4", "5"], "typed": ["2"],
        "clicked": ["4", "5"], "unfolded": [true, false, false], "second": true, "requests": 0,
    });
    assert_eq!(found, expected);
}

#[test]
fn text_from_spec_and_trace_stays_text() {
    let (project, markup) =
        (Project::new(), "</script><script>window.ran=1</script><img/src=x><!--");
    project.write("files.qtl", format!("// </pre>{markup}\n{SPEC}"));
    project.write(
        "<img>.csv",
        format!("close,{markup}\n{markup}\nclose,\"\"\"><img/src='x\u{202e}\"\n"),
    );
    project.dejavu("check files.qtl <img>.csv --report page.html").gives(1, "2 errors");
    let found = project.browse(
        r#"const values = texts("td:nth-child(4)");
        type("<\/script>");
        return [values, texts("output"), all("script").length, all("img").length, "ran" in frames[0]];"#,
    );
    let values = [format!("f = {markup}"), r#"f = "\"><img/src='x\u{202e}""#.into()];
    assert_eq!(found, serde_json::json!([values, ["1 row matches."], 1, 0, false]));
}

#[test]
fn a_million_violations_make_a_small_page() {
    let (project, mut trace) = (Project::new(), String::new());
    (0..999_000).for_each(|number| writeln!(trace, "close,f{}", number % 5000).unwrap());
    project.write("trace.csv", trace + &"close,latecomer\n".repeat(1000));
    project.dejavu("check files.qtl trace.csv -q --report page.html").gives(1, "1000000 errors");
    assert!(project.read("page.html").len() < 300_000);
    let found = project.browse(
        r#"const plotted = all(".plot i").reduce((sum, it) => sum + parseInt(it.title.replace(",", "")), 0);
        all("button")[0].click();
        return [texts(".badge"), plotted, texts("button span")[0], texts("td:first-child")];"#,
    );
    assert_eq!(
        found,
        serde_json::json!([["1,000,000 violations"], 1_000_000, "1,000", ["999001"]])
    );
}

/// The tab's title, the heading and the badges of `page.html`.
pub fn headlines(project: &Project) -> String {
    let page = project.read("page.html");
    let text = |markup: &str| -> String {
        markup.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
    };
    let all =
        |start, end| page.split(start).skip(1).map(move |it| text(it.split(end).next().unwrap()));
    let titles = all("<title", " · ").chain(all("<h1", "</h1>"));
    Vec::from_iter(titles.chain(all("<span class=\"badge", "</span>"))).join(" | ")
}

#[test]
fn a_page_is_green_only_for_a_whole_trace_that_exercised_each_property() {
    let project = Project::new();
    project.write("files.qtl", format!("{SPEC}pred loud = alarm(\"high\") prop calm : !loud"));
    let partly = "Not fully checked";
    let nothing = "Nothing was checked | Nothing was checked | Not exercised | Not exercised";
    for (trace, options, status, expected, text) in [
        ("open,a\nalarm,low\n", "", 0, "0 violations | Every property holds | Holds | Holds", ""),
        (
            "open,a\nalarms,high\n",
            "",
            0,
            "1 not exercised, 0 violations | 1 of 2 properties holds, 1 not exercised | Holds | Not exercised",
            "<code>alarm</code> never occurred. The nearest name in the trace is <code>alarms</code>",
        ),
        ("tick\n", "", 2, nothing, "its verdicts say nothing"),
        ("", "--allow-vacuous", 0, nothing, "its verdicts say nothing"),
        (
            "open,a\nopen,a,b\nalarm,high\n",
            "",
            2,
            &format!("The check failed | The check failed | {partly} | {partly}"),
            "ended with an error after event 1. The rest of the trace is unchecked",
        ),
        (
            "close,a\nopen,a,b\n",
            "",
            2,
            &format!(
                "The check failed, 1 violation | The check failed, with 1 of 2 properties violated | 1 violation | {partly}"
            ),
            "trace.csv:2",
        ),
        (
            "open,a\n",
            "missing.csv",
            2,
            "The check failed | The check failed | Not checked | Not checked",
            "missing.csv: cannot open",
        ),
        (
            "open,a\nalarm\n",
            "--on-bad-event skip",
            2,
            &format!("The check is incomplete | The check is incomplete | {partly} | {partly}"),
            "trace.csv:2: `alarm` takes 1 value",
        ),
    ] {
        project.write("trace.csv", trace);
        let check =
            format!("check files.qtl trace.csv {options} --report page.html --store runs.db");
        project.dejavu(&check).gives(status, "");
        assert_eq!(headlines(&project), expected);
        let page = project.read("page.html");
        assert!(page.contains(text) && !page.to_lowercase().contains("no violation"), "{page}");
        if expected.starts_with("The check") {
            assert!(!page.contains("Only in the spec") && !page.contains("occur"), "{page}");
        }
        project.dejavu("report runs.db --out page.html").gives(0, "");
        assert_eq!(project.read("page.html"), page);
    }
}

#[test]
fn a_page_lists_few_names_of_a_trace_that_is_junk() {
    let project = Project::new();
    project
        .write("trace.csv", String::from_iter((0..2000).map(|number| format!("junk{number}\n"))));
    project.dejavu("check files.qtl trace.csv --report page.html").gives(2, "");
    assert_eq!(project.read("page.html").matches("junk").count(), 5);
}
