import { lazy, Suspense, useEffect } from "react";
import { Navigate, Outlet, Route, Routes, useLocation } from "react-router";

import { Account } from "../account/Account";
import { openOutbox } from "../annotations/outbox";
import { CenterPage } from "../centers/CenterPage";
import { Dashboard } from "../dashboard/Dashboard";
import { HardNegatives } from "../harvesting/HardNegatives";
import { Jobs } from "../jobs/Jobs";
import { Compare } from "../models/Compare";
import { ModelPage } from "../models/ModelPage";
import { Models } from "../models/Models";
import { Onboarding } from "../onboarding/Onboarding";
import { Status } from "../operations/Status";
import { People } from "../people/People";
import { useSession } from "../session/session";
import { SignIn } from "../session/SignIn";
import { Welcome } from "../session/Welcome";
import { Loaded } from "../shared/Loaded";
import { Slides } from "../slides/Slides";
import { ForRole, InStudy } from "../studies/InStudy";
import { Landing, Studies } from "../studies/Studies";
import { StudySettings } from "../studies/StudySettings";
import { Worklist } from "../worklist/Worklist";

const AddSlides = lazy(() => import("../intake/AddSlides"));
const Viewer = lazy(() => import("../viewer/Viewer"));

function SignedIn() {
  const { pathname, search } = useLocation();
  const session = useSession();
  const personId = session.data?.person?.id;
  useEffect(() => {
    if (personId) void openOutbox(personId);
  }, [personId]);
  const signIn = `/sign-in?${new URLSearchParams({ next: pathname + search })}`;
  return <Loaded query={session}>{({ person }) => (person ? <Outlet /> : <Navigate to={signIn} replace />)}</Loaded>;
}

export function Screens() {
  return (
    <Suspense>
      <Routes>
        <Route path="sign-in" element={<SignIn />} />
        <Route path="welcome" element={<Welcome />} />
        <Route element={<SignedIn />}>
          <Route index element={<Landing />} />
          <Route path="account" element={<Account />} />
          <Route path="centers/:centerId" element={<CenterPage />} />
          <Route path="server" element={<Status />} />
          <Route path="people" element={<People />} />
          <Route path="studies" element={<Studies />} />
          <Route path="studies/:studyId" element={<InStudy />}>
            <Route index element={<Navigate to="slides" replace />} />
            <Route path="slides" element={<Slides />} />
            <Route path="slides/:slideId" element={<Viewer />} />
            <Route path="add-slides" element={<AddSlides />} />
            <Route path="worklist" element={<Worklist />} />
            <Route element={<ForRole role="reviewer" />}>
              <Route path="dashboard" element={<Dashboard />} />
              <Route path="hard-negatives" element={<HardNegatives />} />
            </Route>
            <Route element={<ForRole role="admin" />}>
              <Route path="models" element={<Models />} />
              <Route path="models/compare" element={<Compare />} />
              <Route path="models/:modelId" element={<ModelPage />} />
              <Route path="onboarding" element={<Onboarding />} />
              <Route path="jobs" element={<Jobs />} />
              <Route path="settings" element={<StudySettings />} />
            </Route>
          </Route>
          <Route path="*" element={<Navigate to="/" replace />} />
        </Route>
      </Routes>
    </Suspense>
  );
}
