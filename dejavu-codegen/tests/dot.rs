//! The Graphviz drawing of a spec.

fn draw(source: &str) -> String {
    dejavu_codegen::dot::render(&dejavu_syntax::parse(source).spec.unwrap())
}

#[test]
fn calls_link_to_the_definitions_of_their_own_property() {
    let dot = draw("pred m = @ r\nprop a : r where r := m\nprop b : m & m where r := tick");
    let links = dot.lines().filter(|line| line.contains("dashed"));
    let links: Vec<_> =
        links.map(|line| line.split('[').next().unwrap().trim().replace('"', "")).collect();
    let expected =
        ["a.1 -> a.r", "a.2 -> a.m", "a.4 -> a.r", "b.2 -> b.m", "b.3 -> b.m", "b.6 -> b.r"];
    assert_eq!(links, expected);
    assert_eq!(dot.matches("subgraph \"cluster_").count(), 2);
}

#[test]
fn text_stays_text() {
    let dot = draw(r#"prop graph : say("\"]; \\N &lt;\n")"#);
    assert!(dot.contains(r#"[label="say(\"\\\"]; \\\\N &amp;lt;\\n\")","#), "{dot}");
}
