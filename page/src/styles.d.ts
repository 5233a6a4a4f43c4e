// SPDX-License-Identifier: GPL-2.0-only
// esbuild bundles the style sheets that a module imports.

declare module "*.css";
