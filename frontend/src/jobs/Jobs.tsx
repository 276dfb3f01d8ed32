import { useState } from "react";

import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Pages } from "../shared/Pages";
import { StudyPage } from "../studies/InStudy";
import { useStudy } from "../studies/studies";
import { JobCard } from "./JobCard";
import { JOBS_A_PAGE, useJobs } from "./jobs";

export function Jobs() {
  const [page, setPage] = useState(1);
  return (
    <StudyPage title="Jobs">
      <Loaded query={useJobs(useStudy(), page)}>
        {({ count, results }) => (
          <>
            {count === 0 && <Empty title="No jobs yet">Training and screening start from the Models page.</Empty>}
            {results.map((job) => (
              <JobCard key={job.id} job={job} />
            ))}
            <Pages items={count} aPage={JOBS_A_PAGE} value={page} onChange={setPage} />
          </>
        )}
      </Loaded>
    </StudyPage>
  );
}
