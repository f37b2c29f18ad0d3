import { fail, isOnPath, outputOf, run, say } from "./shell.js";

const hasLibrary = (name) => outputOf("pkg-config", ["--exists", name]) !== null;

/** What each job needs from the system: how to tell that it is there, and its packages by manager. */
export const needs = {
  compiler: {
    purpose: "a C compiler, for the bundled SQLite",
    isMet: () => isOnPath("cc") && isOnPath("make"),
    "apt-get": ["build-essential"],
    dnf: ["gcc", "make"],
    pacman: ["base-devel"],
  },
  webview: {
    purpose: "WebKitGTK, which draws the window, and D-Bus, for notifications",
    isMet: () => ["webkit2gtk-4.1", "dbus-1"].every(hasLibrary),
    "apt-get": ["pkg-config", "libwebkit2gtk-4.1-dev", "libdbus-1-dev", "fonts-dejavu-core"],
    dnf: ["pkgconf-pkg-config", "webkit2gtk4.1-devel", "dbus-devel", "dejavu-sans-fonts"],
    pacman: ["pkgconf", "webkit2gtk-4.1", "dbus", "ttf-dejavu"],
  },
  tray: {
    purpose: "the tray icon, from which triggers keep running",
    isMet: () => outputOf("sh", ["-c", "PATH=$PATH:/sbin ldconfig -p | grep appindicator3"]) !== null,
    "apt-get": ["libayatana-appindicator3-1"],
    dnf: ["libayatana-appindicator-gtk3"],
    pacman: ["libayatana-appindicator"],
  },
  keychainTests: {
    purpose: "a keychain and a bus of the tests' own, so that they never touch yours",
    isMet: () => ["dbus-daemon", "gnome-keyring-daemon"].every(isOnPath),
    "apt-get": ["dbus-daemon", "gnome-keyring"],
    dnf: ["dbus-daemon", "gnome-keyring"],
    pacman: ["dbus", "gnome-keyring"],
  },
  benchmarks: {
    purpose: "strace, with which a benchmark counts writes to the disk",
    isMet: () => isOnPath("strace"),
    "apt-get": ["strace"],
    dnf: ["strace"],
    pacman: ["strace"],
  },
  python: {
    purpose: "Python with venv, for Schemathesis",
    isMet: () => outputOf("python3", ["-c", "import ensurepip"]) !== null,
    "apt-get": ["python3-venv"],
    dnf: ["python3"],
    pacman: ["python"],
  },
  packaging: {
    purpose: "Debian's tools, which make a package and tell a file's type",
    isMet: () => !isOnPath("apt-get") || ["dpkg-shlibdeps", "update-mime-database", "gio"].every(isOnPath),
    "apt-get": ["dpkg-dev", "shared-mime-info", "libglib2.0-bin"],
  },
  windowTests: {
    purpose: "a virtual display, WebKit's driver and xdotool, for the real-window tests",
    isMet: () => ["Xvfb", "WebKitWebDriver", "xdotool"].every(isOnPath),
    "apt-get": ["xvfb", "webkit2gtk-driver", "xdotool"],
    dnf: ["xorg-x11-server-Xvfb", "webkitgtk6.0", "xdotool"],
    pacman: ["xorg-server-xvfb", "webkitgtk-6.0", "xdotool"],
  },
};

const installSteps = {
  "apt-get": (packages) => [
    ["apt-get", "update"],
    ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "--no-install-recommends", ...packages],
  ],
  dnf: (packages) => [["dnf", "install", "-y", ...packages]],
  pacman: (packages) => [["pacman", "-S", "--needed", "--noconfirm", ...packages]],
};

/** Installs whichever of `wanted` is missing. macOS and Windows bring their own webview. */
export function installSystemPackages(wanted) {
  const missing = process.platform === "linux" ? wanted.filter((need) => !need.isMet()) : [];
  if (missing.length === 0) return;

  const manager = Object.keys(installSteps).find(isOnPath);
  if (!manager) {
    const list = missing.map((need) => `  ${need.purpose} (on Debian: ${need["apt-get"].join(" ")})`);
    fail(`found none of apt-get, dnf and pacman. Install these yourself, then try again:\n${list.join("\n")}`);
  }
  say(`Installing system packages with ${manager}:`);
  for (const need of missing) console.error(`    ${need[manager].join(" ")}: ${need.purpose}`);

  const asRoot = process.getuid() === 0 ? [] : ["sudo"];
  if (asRoot.length > 0 && !isOnPath("sudo")) fail("sudo is missing. Install those packages as root, then try again.");
  for (const step of installSteps[manager](missing.flatMap((need) => need[manager]))) {
    const [command, ...args] = [...asRoot, ...step];
    run(command, args);
  }
}
