//! `heapfold layout`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use heapfold_analysis::class_layout::class_layout;
use heapfold_classpath::{ClassPath, Error, Hierarchy, Jdk, spellings};
use heapfold_graph::{Form, Runtime};
use heapfold_layout::Jvm;
use heapfold_model::class_layout::ClassLayout;
use heapfold_model::names::nearest;
use heapfold_report::text::{shell_word, sizes};

use crate::dump::{self, DumpOptions};
use crate::failure::{Failure, Outcome, Status, warn};
use crate::jvm_options::JvmOptions;
use crate::output::Format;

const EXAMPLES: &str = "\
Examples:
  heapfold layout com.shop.Product --classpath app.jar
  heapfold layout com.shop.Product --dump app.hprof --jdk 25 --compact-headers
  heapfold layout java.util.HashMap.Node --classpath $JAVA_HOME --no-compressed-oops";

const ADD_ENTRY: &str = "to find it elsewhere, add its folder or jar to --classpath";

/// Draw an instance of a class, with each field's offset and each gap
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Layout {
    /// The class, as com.shop.Product or java.util.HashMap.Node
    class: String,
    /// Folders, jars and a JDK's home, joined as for `java -cp`. A JDK sets the release [default: $CLASSPATH or .]
    #[arg(long, visible_alias = "class-path", value_name = "PATH")]
    classpath: Option<OsString>,
    /// Take the class and the JVM from a heap dump
    #[arg(long, value_name = "FILE", conflicts_with_all = ["classpath", "no_restrict_contended"])]
    dump: Option<PathBuf>,
    /// Honour @Contended outside the JDK too, as -XX:-RestrictContended does
    #[arg(long)]
    no_restrict_contended: bool,
    #[command(flatten)]
    jvm: JvmOptions,
    #[command(flatten)]
    options: DumpOptions,
}

impl Layout {
    pub fn run(self, format: Format) -> Outcome {
        if self.class.contains(['[', '{', '(']) {
            let help = "for an array or any other shape, run `heapfold size`, as in `heapfold size 'int[10]'`";
            return Err(Failure::usage(format_args!("{} is not the name of a class", self.class)).help(help));
        }
        let layout = self.dump.as_ref().map_or_else(|| self.read_class_path(), |path| self.read_dump(path))?;
        format.print(&layout, sizes::layout)?;
        Ok(layout.dump.as_ref().map_or(Status::Done, dump::status))
    }

    fn read_dump(&self, path: &Path) -> Result<ClassLayout, Failure> {
        let dump = self.options.survey(path)?;
        if dump.inference.runtime != Runtime::Hotspot {
            let reason = format!("{} is not from HotSpot, whose layout rules these are", path.display());
            return Err(Failure::usage(reason).help("`heapfold histo` estimates each class's size"));
        }
        let jvm = self.jvm.apply(dump.inference.jvm)?;
        // A lambda's name has a slash, so the name as given comes first.
        let mut names = [self.class.clone()].into_iter().chain(spellings(&self.class));
        let Some(class) = names.find_map(|name| dump.classes.by_name(&name)) else {
            let classes = dump.classes.iter().filter(|(_, class)| class.form == Form::Instance);
            let help = nearest_classes(&self.class, classes.map(|(_, class)| class.name.as_str()));
            return Err(Failure::usage(format_args!("{} has no class {}", path.display(), self.class)).help(help));
        };
        Ok(class_layout(&dump, class, jvm))
    }

    fn read_class_path(&self) -> Result<ClassLayout, Failure> {
        let entries = self.classpath.clone().or_else(|| std::env::var_os("CLASSPATH")).unwrap_or_default();
        let mut path = ClassPath::new(&entries).map_err(unreadable)?;
        path.restrict_contended = !self.no_restrict_contended;
        let (mut jvm, mut found) = self.search(&mut path)?;
        if path.jdk.is_none() && matches!(found, Err(Error::NoClass(_) | Error::NoSuperclass { .. })) {
            path.jdk = self.installed_jdk(jvm);
            (jvm, found) = self.search(&mut path)?;
        }
        let hierarchy = found.map_err(|error| explain(error, &mut path, jvm))?;
        path.skipped().iter().for_each(warn);
        let release = jvm.release.feature;
        if let Some(jdk) =
            path.jdk.as_ref().filter(|jdk| hierarchy.has_jdk_fields && jdk.jvm.release.feature != release)
        {
            warn(format_args!("these are JDK {}'s fields by JDK {release}'s rules", jdk.jvm.release.feature));
        }
        Ok(ClassLayout::of(&hierarchy.classes, path.mirror(release).map_err(unreadable)?, jvm))
    }

    /// The JVM that the class path and the options describe, and the class as it would load it.
    fn search(&self, path: &mut ClassPath) -> Result<(Jvm, Result<Hierarchy, Error>), Failure> {
        let jvm = self.jvm.apply(path.jdk.as_ref().map_or_else(Jvm::default, |jdk| jdk.jvm))?;
        Ok((jvm, path.hierarchy(&self.class, jvm.release.feature)))
    }

    /// A JDK to supply the classes that the class path lacks. Fields differ by release, so `--jdk` must match it.
    fn installed_jdk(&self, wanted: Jvm) -> Option<Jdk> {
        let any_will_do = self.jvm.change().release.is_none();
        let matching = Jdk::installed().find(|jdk| jdk.jvm.release.feature == wanted.release.feature);
        matching.or_else(|| Jdk::installed().next().filter(|_| any_will_do))
    }
}

fn explain(error: Error, path: &mut ClassPath, jvm: Jvm) -> Failure {
    let missing = match &error {
        Error::Unreadable(_) => return unreadable(error),
        Error::Interface(_) => return Failure::usage(error).help("name a class that implements it"),
        Error::NoClass(name) | Error::NoSuperclass { superclass: name, .. } => name,
    };
    if let Some(skipped) = path.skipped().first() {
        return Failure::new(Status::Unreadable, skipped).help(format_args!("without it, {error}"));
    }
    let in_jdk = ["java.", "javax.", "jdk.", "sun.", "com.sun."].iter().any(|package| missing.starts_with(package));
    let help = match &error {
        _ if in_jdk && path.jdk.is_none() => {
            let other = Jdk::installed().next().map(|jdk| {
                let home = shell_word(&jdk.path.to_string_lossy());
                format!("\nor add {home}, to take the fields from JDK {}", jdk.jvm.release.feature)
            });
            format!("add the home of a JDK {} to --classpath{}", jvm.release.feature, other.unwrap_or_default())
        }
        Error::NoClass(_) => nearest_classes(missing, path.class_names().iter().map(String::as_str)) + ADD_ENTRY,
        _ => ADD_ENTRY.to_owned(),
    };
    Failure::usage(error).help(help)
}

fn nearest_classes<'a>(wanted: &str, classes: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = nearest(wanted, classes).iter().map(|name| shell_word(name)).collect();
    if names.is_empty() { String::new() } else { format!("the nearest names are {}\n", names.join(", ")) }
}

fn unreadable(error: impl std::fmt::Display) -> Failure {
    Failure::new(Status::Unreadable, error).help("rebuild or replace that file, or correct --classpath")
}
