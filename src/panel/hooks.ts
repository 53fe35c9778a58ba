import { useEffect, useRef, useState } from "preact/hooks";

/** The time, drawn again twice a second for as long as it is `ticking`. */
export function useNow(ticking: boolean): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setTicks((ticks) => ticks + 1), 500) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}

/** Gives the element the focus once it is `wanted`, unless the user is working elsewhere. */
export function useSpareFocus<Target extends HTMLElement>(wanted: boolean) {
  const target = useRef<Target>(null);
  useEffect(() => {
    if (wanted && document.hasFocus() && document.activeElement === document.body) target.current?.focus();
  }, [wanted]);
  return target;
}
