import { useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";

/** The centers that the person manages, which for a site admin is all. */
export function useCenters(enabled = true) {
  return useQuery({ queryKey: ["centers"], queryFn: () => answer(api.GET("/api/centers")), enabled });
}
