import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The bundle is read from the binary, not a network, and holds every icon that a node type may name.
    chunkSizeWarningLimit: 4096,
    // A dependency carries a directive for the React compiler, which is of no consequence in a bundle.
    rolldownOptions: {
      onLog: (level, log, show) => (log.code === "MODULE_LEVEL_DIRECTIVE" ? undefined : show(level, log)),
    },
  },
});
