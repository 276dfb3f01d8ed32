import { useStudy } from "../studies/studies";
import { JobCard } from "./JobCard";
import { isUnfinished, useJobs } from "./jobs";

/** The work on models, or of some kinds, that is under way; and the latest if it was cut short or has results to see. */
export function CurrentJobs({ kinds }: { kinds?: string[] }) {
  const jobs = useJobs(useStudy()).data?.results.filter(
    ({ kind }) => kinds?.includes(kind) ?? (kind !== "import" && kind !== "pyramid"),
  );
  const current = jobs?.filter(
    (job, index) =>
      isUnfinished(job) ||
      (index === 0 && (job.state !== "succeeded" || job.error || (job.kind === "screen" && !kinds))),
  );
  return current?.map((job) => <JobCard key={job.id} job={job} />);
}
