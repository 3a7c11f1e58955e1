//! C programs that use generated libraries, under valgrind.

#![cfg(target_os = "linux")]

use crate::building::LOCK;
use crate::{Project, Run, SPEC, target};
use dejavu_codegen::package::C_LIBRARY_ARGUMENTS;
use std::fs::{self, File};
use std::process::Command;

const STRICT: &str = "-Wall -Wextra -Wpedantic -Wconversion -Werror";

impl Project {
    /// Leaves the header and the libraries in the project's own directory.
    fn c_library(&self, spec: &str, name: &str) {
        self.dejavu(&format!("generate {spec} --out {name} --name {name}")).gives(0, "Generated");
        self.write(&format!("{name}/Cargo.lock"), LOCK);
        let arguments = format!("{} --quiet", C_LIBRARY_ARGUMENTS.join(" "));
        assert_eq!(self.cargo(name, &arguments).gives(0, "").stderr, "");
        self.write(&format!("{name}.h"), self.read(&format!("{name}/include/{name}.h")));
        for file in [format!("lib{name}.a"), format!("lib{name}.so")] {
            fs::copy(target().join("debug").join(&file), self.path(&file)).unwrap();
        }
    }

    fn compile(&self, compiler: &str, arguments: &str) {
        Run::of(&mut self.command(compiler, &format!("{STRICT} {arguments}"))).gives(0, "");
    }

    fn valgrind(&self, arguments: &str) -> Command {
        let options = "--quiet --error-exitcode=99 --leak-check=full --errors-for-leak-kinds=all";
        self.command("valgrind", &format!("{options} {arguments}"))
    }
}

#[test]
fn the_door_controller_remembers_the_morning_in_the_evening() {
    let project = Project::example("door-controller");
    project.c_library("doors.qtl", "doors");
    project.compile("cc", "-std=c99 main.c libdoors.a -lm -o controller");
    let run = |log: &str| {
        Run::of(project.valgrind("./controller kept").stdin(File::open(project.path(log)).unwrap()))
    };
    assert_eq!(run("morning.log").gives(0, "").stdout, "");
    let expected = "61000: validBadge badge=23 door=store\n61030: notForced door=store\n";
    assert_eq!(run("evening.log").gives(1, "").stdout, expected);
    run("morning.log").gives(2, "28800 grant 17: time goes backwards");
}

/// Names that are keywords or macros in C, or that meet when their case is changed.
const AWKWARD: &str = r#"event new(int, class, errno, monitor, time, dejavu), free, New, été(ü)
// "*/ \
prop prop1 : Forall x . été(x) -> P new(x, x, x, x, x, x) & P free
prop Prop1 : !New
"#;

#[test]
fn two_libraries_share_a_program_and_refuse_bad_input() {
    let project = Project::new();
    project.write("trades.qtl", include_str!("programs/trades.qtl"));
    project.write("awkward.qtl", AWKWARD);
    project.c_library("trades.qtl", "market");
    project.c_library("awkward.qtl", "awkward");
    project.write("two.c", include_str!("programs/two_libraries.c"));
    project.compile("cc", "-std=c99 two.c libmarket.a libawkward.a -lm -o static");
    assert_eq!(Run::of(&mut project.valgrind("./static")).gives(0, "").stdout, AWKWARD);
    project.compile("c++", "-x c++ two.c -x none ./libmarket.so ./libawkward.so -o shared");
    assert_eq!(
        Run::of(&mut project.command(project.path("shared"), "")).gives(0, "").stdout,
        AWKWARD
    );

    let identity = b"dejavu-monitor-prefix=market\0";
    let library = fs::read(project.path("libmarket.so")).unwrap();
    assert!(library.windows(identity.len()).any(|bytes| bytes == identity));
}

#[test]
fn no_header_hides_one_of_the_system() {
    let names =
        "signal limits time stdint stdbool string features errno Math unistd alloca pthread";
    let project = Project::new();
    let (mut program, mut directories) = (String::new(), String::new());
    for name in names.split(' ') {
        project.write(&format!("{name}.qtl"), SPEC);
        project.dejavu(&format!("generate {name}.qtl --out {name}")).gives(0, "Generated");
        directories += &format!(" -I {name}/include");
        let name = name.to_lowercase();
        program += &format!("#include <{name}.h>\n#include \"{name}_monitor.h\"\n");
        program +=
            &format!("{name}_monitor *new_{name}(void) {{ return {name}_monitor_new(); }}\n");
    }
    program += "int uses(void) { return SIGINT + INT_MAX / 2 + ERANGE + (int)time(NULL); }\n";
    project.write("program.c", program);
    project.compile("cc", &format!("-c program.c{directories}"));
    project.compile("c++", &format!("-c -x c++ program.c{directories}"));
}

#[test]
fn no_library_hides_one_of_the_system() {
    let project = Project::new();
    project.write("m.qtl", SPEC);
    project.dejavu("generate m.qtl --out m").gives(0, "Generated `m`");
    project.write("m/Cargo.lock", LOCK);
    project.cargo("m", &C_LIBRARY_ARGUMENTS.join(" ")).gives(0, "");
    fs::copy(target().join("debug/libm_monitor.a"), project.path("libm_monitor.a")).unwrap();
    let main = "int main(int n, char **v) { (void)v; m_monitor_free(m_monitor_new()); return cos(n) > 1; }";
    project.write("program.c", format!("#include <math.h>\n#include \"m.h\"\n{main}\n"));
    project.compile("cc", "program.c -I m/include -L . -lm_monitor -lm -o program");
    Run::of(&mut project.command(project.path("program"), "")).gives(0, "");
}
