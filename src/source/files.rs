//! Reading inputs within a limit, and writing outputs without losing what was there.

use crate::source::Source;
use crate::source::text::{nearest, plural};
use anyhow::{Result, anyhow, bail};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const MOST_LINKS_FOLLOWED: usize = 40;

/// Reads and decodes a text file, or standard input for `-`.
pub(crate) fn read_source(path: &Path, max_bytes: u64) -> Result<Source> {
    Source::decode(source_name(path), &read_bytes(path, max_bytes)?)
}

/// Returns the name of an input for messages: its path as typed, or `<stdin>`.
pub(crate) fn source_name(path: &Path) -> String {
    if is_dash(path) {
        "<stdin>".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Reads a file, or standard input for `-`, and stops as soon as it exceeds `max_bytes`.
fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let name = source_name(path);
    let too_large = || anyhow!("`{name}` is larger than the limit of {}", size(max_bytes));
    let input = open(path)?;
    if !is_dash(path) && fs::metadata(path).is_ok_and(|found| found.len() > max_bytes) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let mut limited = input.take(max_bytes.saturating_add(1));
    limited
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(path, &error))?;
    if bytes.len() as u64 > max_bytes {
        return Err(too_large());
    }
    Ok(bytes)
}

/// Opens a file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_dash(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    match File::open(path) {
        _ if path.is_dir() => bail!(
            "`{}` is a folder\nhelp: name a file inside it",
            path.display()
        ),
        Ok(file) => Ok(Box::new(file)),
        Err(error) => Err(unreadable(path, &error)),
    }
}

pub(crate) fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The nearest folder, at or above an absolute path, that is the top of a Git repository.
pub(crate) fn repository_top(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// An absolute path as a message shows it: relative, if it is inside the working folder.
pub(crate) fn from_working_folder(path: &Path) -> PathBuf {
    let working = Path::new(".").canonicalize().unwrap_or_default();
    path.strip_prefix(working).unwrap_or(path).to_owned()
}

/// The way from a folder to a file, with forward slashes. A file that does not exist keeps its name.
pub(crate) fn relative_to(folder: &Path, file: &str) -> String {
    let path = Path::new(file);
    // The file itself may be a link to somewhere else, which is not where the user sees it.
    let real = folder_of(path)
        .canonicalize()
        .ok()
        .filter(|_| path.exists());
    let real = real
        .zip(path.file_name())
        .map(|(folder, name)| folder.join(name));
    let relative = real
        .zip(folder.canonicalize().ok())
        .and_then(|(real, folder)| pathdiff::diff_paths(real, folder));
    let shown = relative.as_deref().unwrap_or(path).to_string_lossy();
    shown.replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file as its Git repository names it, or else as the working folder does.
pub(crate) fn from_repository_top(file: &str) -> String {
    let folder = folder_of(Path::new(file))
        .canonicalize()
        .unwrap_or_default();
    relative_to(repository_top(&folder).unwrap_or(Path::new(".")), file)
}

fn size(bytes: u64) -> String {
    const MIB: u64 = 1 << 20;
    if bytes.is_multiple_of(MIB) {
        format!("{} MiB", bytes / MIB)
    } else {
        plural(bytes, "byte")
    }
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> anyhow::Error {
    let name = source_name(path);
    if error.kind() != ErrorKind::NotFound {
        return anyhow!("cannot read `{name}`: {}", cause(error));
    }
    let help = similar_file(path).map(|near| format!("\nhelp: did you mean `{}`?", near.display()));
    anyhow!(
        "cannot read `{name}`: no such file{}",
        help.unwrap_or_default()
    )
}

fn similar_file(path: &Path) -> Option<PathBuf> {
    let entries = fs::read_dir(folder_of(path)).ok()?.flatten().take(10_000);
    let mut names: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    let wanted = path.file_name()?.to_str()?;
    let near = nearest(wanted, names.iter().map(String::as_str))?;
    // A shared extension makes any two short names look alike, so the stems must be near too.
    let stem = |name| Path::new(name).file_stem()?.to_str();
    nearest(stem(wanted)?, stem(near))?;
    (near != wanted).then(|| path.with_file_name(near))
}

/// The system's reason, without its error number or the name of a temporary file.
fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or(&text)
        .to_lowercase()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Replaces a file in one step, so that a failure leaves the old contents whole.
///
/// A symbolic link is followed. A device or a pipe is written to, and `-` is standard output.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = match fs::metadata(path) {
        _ if is_dash(path) || path == Path::new("/dev/stdout") => io::stdout().write_all(bytes),
        _ if path == Path::new("/dev/stderr") => io::stderr().write_all(bytes),
        Ok(found) if !found.is_file() => fs::write(path, bytes),
        Ok(found) if found.permissions().readonly() => Err(ErrorKind::PermissionDenied.into()),
        found => replace(path, bytes, found.ok().map(|found| found.permissions())),
    };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(unwritable(path, &error)),
        _ => Ok(()),
    }
}

/// Replaces a regular file, and keeps the old one beside it as `NAME.N.bak`. Returns the backup's path.
pub(crate) fn write_with_backup(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let backup = back_up(path).map_err(|error| {
        anyhow!(
            "cannot keep a backup of `{}`: {}\nhelp: write to another file",
            path.display(),
            cause(&error)
        )
    })?;
    // A failed write has left the old file as it was.
    write_atomically(path, bytes).inspect_err(|_| drop(fs::remove_file(&backup)))?;
    Ok(backup)
}

fn back_up(path: &Path) -> io::Result<PathBuf> {
    let target = link_target(path)?;
    let numbered = |number: u32| target.with_added_extension(format!("{number}.bak"));
    let mut names = (1..=u32::MAX).map(numbered);
    let backup = names
        .find(|name| name.symlink_metadata().is_err())
        .ok_or(ErrorKind::AlreadyExists)?;
    // Not every file system has hard links.
    if fs::hard_link(&target, &backup).is_err() {
        let permissions = target.metadata()?.permissions();
        draft(&backup, &fs::read(&target)?, Some(permissions))?.persist_noclobber(&backup)?;
    }
    Ok(backup)
}

/// Returns whether writing to this path replaces no file, as with standard output, a device or a pipe.
pub(crate) fn is_stream(path: &Path) -> bool {
    is_dash(path)
        || ["/dev/stdout", "/dev/stderr"]
            .map(Path::new)
            .contains(&path)
        || (path.exists() && !path.is_file())
}

/// Refuses, before any work is done, to write a result over a file that it is made from.
pub(crate) fn refuse_to_overwrite_inputs<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let real = |path: &PathBuf| {
        path.canonicalize()
            .ok()
            .filter(|real| real.is_file() && !is_dash(path))
    };
    let inputs: Vec<_> = inputs.into_iter().filter_map(real).collect();
    match outputs
        .into_iter()
        .find(|output| real(output).is_some_and(|real| inputs.contains(&real)))
    {
        Some(output) => bail!(
            "`{}` is one of the inputs, and would be lost\nhelp: write to another file",
            output.display()
        ),
        None => Ok(()),
    }
}

/// Writes a file that must not exist yet.
pub(crate) fn create_new(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(unwritable(path, &ErrorKind::AlreadyExists.into()));
    }
    draft(path, bytes, None)
        .and_then(|file| Ok(file.persist_noclobber(path).map(drop)?))
        .map_err(|error| unwritable(path, &error))
}

fn replace(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let target = link_target(path)?;
    draft(&target, bytes, permissions)?.persist(&target)?;
    Ok(())
}

/// Follows a chain of symbolic links to its end, whether or not a file is there.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS_FOLLOWED {
        match fs::read_link(&target) {
            Ok(next) => target = target.with_file_name(next),
            Err(_) => return Ok(target),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Writes a complete temporary file beside `target`.
fn draft(
    target: &Path,
    bytes: &[u8],
    permissions: Option<fs::Permissions>,
) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .prefix(".agentprim-")
        .make_in(folder_of(target), |path| File::create_new(path))?;
    let file = draft.as_file_mut();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok(draft)
}

fn unwritable(path: &Path, error: &io::Error) -> anyhow::Error {
    let name = path.display();
    match error.kind() {
        ErrorKind::AlreadyExists => {
            anyhow!("`{name}` already exists\nhelp: choose another name, or remove it first")
        }
        ErrorKind::NotFound => anyhow!("cannot write `{name}`: its folder does not exist"),
        ErrorKind::IsADirectory => anyhow!("cannot write `{name}`: it is a folder"),
        _ => anyhow!("cannot write `{name}`: {}", cause(error)),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn an_unreadable_input_is_explained() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("team.yaml"), "agents:").unwrap();
        let refusal = |name: &str| {
            read_source(&folder.path().join(name), 5)
                .unwrap_err()
                .to_string()
        };
        assert!(refusal("taem.yaml").ends_with("team.yaml`?"));
        assert!(refusal("test.yaml").ends_with("no such file"));
        assert!(refusal(".").contains("is a folder"));
        assert!(refusal("team.yaml").ends_with("limit of 5 bytes"));
        assert!(refusal("/dev/zero").ends_with("limit of 5 bytes"));
    }

    #[test]
    fn writing_follows_links_and_keeps_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [link, file, usual] = ["link", "file", "usual"].map(|name| folder.path().join(name));
        symlink("file", &link).unwrap();
        fs::write(&usual, "").unwrap();
        write_atomically(&link, b"one").unwrap();
        assert_eq!(mode(&file), mode(&usual));

        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        write_atomically(&link, b"two").unwrap();
        assert_eq!(
            (fs::read(&file).unwrap(), mode(&file)),
            (b"two".into(), 0o640)
        );
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }

    #[test]
    fn only_a_regular_file_is_ever_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().join("socket");
        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        assert!(write_atomically(&socket, b"x").is_err());
        assert!(fs::metadata(&socket).unwrap().file_type().is_socket());
        assert!(
            write_atomically(folder.path(), b"x")
                .unwrap_err()
                .to_string()
                .ends_with("it is a folder")
        );
    }

    #[test]
    fn creating_never_overwrites() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        create_new(&file, b"one").unwrap();
        assert!(
            create_new(&file, b"two")
                .unwrap_err()
                .to_string()
                .contains("already exists")
        );
        assert_eq!(fs::read(&file).unwrap(), b"one");
    }
}
