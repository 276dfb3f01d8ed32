import { useQuery } from "@tanstack/react-query";
import { useOutletContext } from "react-router";

import { answer, api, type Schema } from "../api/client";

export function useStudies() {
  return useQuery({ queryKey: ["studies"], queryFn: () => answer(api.GET("/api/studies")), staleTime: 10_000 });
}

/** The study of the present screen. */
export function useStudy() {
  return useOutletContext<Schema<"Study">>();
}

export function inStudy(study: Schema<"Study">) {
  return { params: { path: { study_id: study.id } } };
}

/** Where a person's own work in a study is. */
export function homeIn(study: Schema<"Study">) {
  return `/studies/${study.id}/slides${study.role === "admin" ? "" : "?view=queue"}`;
}

export function useMembers(study: Schema<"Study">) {
  return useQuery({
    queryKey: ["members", study.id],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/members", inStudy(study))),
  });
}

export const CLASSES = {
  lesion: "Lesion",
  other_epithelium: "Other epithelium",
  non_epithelium: "Non-epithelium",
  excluded: "Left out of training",
};
