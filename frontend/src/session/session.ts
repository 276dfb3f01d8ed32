import { useQuery } from "@tanstack/react-query";

import { answer, api, type Schema } from "../api/client";

export function useSession() {
  return useQuery({
    queryKey: ["session"],
    queryFn: () => answer(api.GET("/api/session")),
    staleTime: 60_000,
    refetchInterval: 60_000,
  });
}

/** The signed-in person, on a screen that needs one. */
export function usePerson() {
  return useSession().data?.person as Schema<"Person">;
}

/** A change of person loads the page anew, so that nothing of the last one stays in memory. */
export function enter(path: string | null) {
  const target = new URL(path ?? "/", location.origin);
  location.replace(target.origin === location.origin ? target.href : "/");
}

export async function signOut() {
  await api.DELETE("/api/session");
  enter("/sign-in");
}
