import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { root } from "./shell.js";

const PROGRAMS = ["runnel", "runnel-desktop"];
const COMPLETIONS = {
  bash: "bash-completion/completions/runnel",
  zsh: "zsh/vendor-completions/_runnel",
  fish: "fish/vendor_completions.d/runnel.fish",
};
/** By their places under /usr/share. The system's own triggers register the entry, the file types and the icons. */
const COPIED = {
  "applications/runnel.desktop": "packaging/runnel.desktop",
  "mime/packages/runnel.xml": "packaging/runnel.xml",
  "icons/hicolor/256x256/apps/runnel.png": "src-tauri/icons/icon.png",
  "icons/hicolor/scalable/apps/runnel.svg": "src-tauri/icons/icon.svg",
  "doc/runnel/copyright": "LICENSE",
};

const ask = (command, args, cwd) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });
const everythingIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));

/** Each file's content, by its path in the package. */
function contents(binaries) {
  const examples = everythingIn(path.join(root, "examples")).filter((file) => statSync(file).isFile());
  return [
    ...PROGRAMS.map((name) => [`usr/bin/${name}`, readFileSync(path.join(binaries, name))]),
    ...Object.entries(COPIED).map(([place, file]) => [`usr/share/${place}`, readFileSync(path.join(root, file))]),
    ...Object.entries(COMPLETIONS).map(([shell, place]) => [
      `usr/share/${place}`,
      ask(path.join(binaries, "runnel"), ["completions", shell]),
    ]),
    ...examples.map((file) => [`usr/share/runnel/${path.relative(root, file)}`, readFileSync(file)]),
  ];
}

function write(folder, name, content) {
  mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  writeFileSync(path.join(folder, name), content);
}

/** The packages that hold the libraries which the programs link to, in the versions that they need. */
function dependencies(scratch, programs) {
  // It runs only in a source package's folder.
  write(scratch, "debian/control", "");
  return ask("dpkg-shlibdeps", ["-O", ...programs], scratch).match(/^shlibs:Depends=(.+)$/m)[1];
}

/** Packs the programs in the folder `binaries`, and gives the path of the .deb, which is in `destination`. */
export function buildDebianPackage(binaries, destination, compression = "xz") {
  const scratch = mkdtempSync(path.join(tmpdir(), "runnel-package-"));
  const tree = path.join(scratch, "debian/runnel");
  try {
    const files = contents(binaries);
    for (const [name, content] of files) write(tree, name, content);
    const sums = files.map(([name, content]) => `${createHash("md5").update(content).digest("hex")}  ${name}\n`);
    write(tree, "DEBIAN/md5sums", sums.join(""));

    const programs = PROGRAMS.map((name) => path.join(tree, "usr/bin", name));
    const control = {
      Package: "runnel",
      Version: ask(path.join(binaries, "runnel"), ["--version"]).trim().split(" ").at(-1),
      Architecture: ask("dpkg", ["--print-architecture"]).trim(),
      Maintainer: "The Runnel project",
      "Installed-Size": Math.ceil(files.reduce((sum, [, content]) => sum + content.length, 0) / 1024),
      Depends: `${dependencies(scratch, programs)}, ca-certificates`,
      Recommends: "libayatana-appindicator3-1, libnotify-bin, gnome-keyring | kwalletmanager | keepassxc",
      Section: "devel",
      Priority: "optional",
      Description:
        "draw, check, run and inspect workflows\n A desktop app, and the runnel command, for workflows on your own machine.",
    };
    const fields = Object.entries(control).map(([name, value]) => `${name}: ${value}\n`);
    write(tree, "DEBIAN/control", fields.join(""));

    // Whatever the builder's umask is.
    for (const file of [tree, ...everythingIn(tree)]) {
      chmodSync(file, programs.includes(file) || statSync(file).isDirectory() ? 0o755 : 0o644);
    }
    const deb = path.join(destination, `runnel_${control.Version}_${control.Architecture}.deb`);
    ask("dpkg-deb", ["--root-owner-group", `-Z${compression}`, "--build", tree, deb]);
    return deb;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
