import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { answer, api, type Schema } from "../api/client";
import { queryClient, refresh } from "../api/queryClient";

export const JOBS_A_PAGE = 20;

export function isUnfinished(job: Schema<"Job">) {
  return job.state === "queued" || job.state === "running" || job.state === "paused";
}

const ended = (page?: Schema<"PaginatedJobList">) =>
  page?.results.flatMap((job) => (isUnfinished(job) ? [] : job.id)).join();

/** A study's jobs, kept fresh, along with whatever they make. */
export function useJobs(study: Schema<"Study">, page = 1) {
  return useQuery({
    queryKey: ["jobs", study.id, page],
    async queryFn({ queryKey }) {
      const params = { path: { study_id: study.id }, query: { page, page_size: JOBS_A_PAGE } };
      const jobs = await answer(api.GET("/api/studies/{study_id}/jobs", { params }));
      if (ended(jobs) !== ended(queryClient.getQueryData(queryKey)))
        void refresh("models", "results", "log", "onboarding", "concerns", "worklist", "candidate counts");
      const isHarvested = (page?: typeof jobs) =>
        page?.results.find(({ kind }) => kind === "harvest")?.state === "succeeded";
      const earlier = queryClient.getQueryData<typeof jobs>(queryKey);
      if (earlier && isHarvested(jobs) && !isHarvested(earlier)) void refresh("candidates");
      return jobs;
    },
    refetchInterval: (query) => (query.state.data?.results.some(isUnfinished) ? 1000 : 10_000),
    placeholderData: keepPreviousData,
  });
}

/** Whether work of a kind waits or runs, so that a second click does not do it all again. */
export function useIsUnderWay(study: Schema<"Study">, kind: string) {
  return useJobs(study).data?.results.some((job) => job.kind === kind && isUnfinished(job)) ?? false;
}
