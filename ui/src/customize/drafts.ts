import { create } from "zustand";

/** Stands for the item that is being made and has no id yet. No stored id is empty. */
export const NEW = "";

/** Which item of a list is open, and the unsaved form of each, so that looking at another loses nothing. */
export function draftsStore<Draft>() {
  const useStore = create<{ open: string | null; unsaved: ReadonlyMap<string, Draft> }>(() => ({
    open: null,
    unsaved: new Map(),
  }));
  return {
    useStore,
    open: (id: string | null) => useStore.setState({ open: id }),
    change: (id: string, draft: Draft) =>
      useStore.setState(({ unsaved }) => ({ open: id, unsaved: new Map(unsaved).set(id, draft) })),
    forget: (id: string) =>
      useStore.setState(({ unsaved }) => ({ unsaved: new Map([...unsaved].filter(([key]) => key !== id)) })),
  };
}
