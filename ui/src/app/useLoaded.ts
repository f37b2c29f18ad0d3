import { useCallback, useEffect, useRef, useState } from "react";
import { asRefusal } from "../backend";

interface Loaded<Value> {
  value?: Value;
  error?: string;
}

/**
 * Asks the backend, and again whenever `load` or `version` changes. The last answer stays until the next arrives,
 * and an answer that a later question overtook is dropped.
 */
export function useLoaded<Value>(load: () => Promise<Value>, version?: unknown) {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  const latest = useRef(0);
  const reload = useCallback(async () => {
    const asked = ++latest.current;
    const answer = await load().then(
      (value) => ({ value }),
      (thrown) => ({ error: asRefusal(thrown).message }),
    );
    if (asked === latest.current) setLoaded(answer);
  }, [load]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new version is the reason to ask again
  useEffect(() => void reload(), [reload, version]);
  return { ...loaded, reload };
}
