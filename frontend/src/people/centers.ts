import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";

/** The centers that the person manages, which for a site admin is all. */
export function useCenters(enabled = true) {
  return useQuery({ queryKey: ["centers"], queryFn: () => answer(api.GET("/api/centers")), enabled });
}

/** For a select, after an empty choice if that has a name. */
export function centerOptions(centers: { id: number; name: string }[], none?: string) {
  const options = centers.map(({ id, name }) => ({ value: `${id}`, label: name }));
  return none ? [{ value: "", label: none }, ...options] : options;
}

/** The people whom the person manages. */
export function usePeople(enabled = true) {
  return useQuery({ queryKey: ["people"], queryFn: () => answer(api.GET("/api/people")), enabled });
}
