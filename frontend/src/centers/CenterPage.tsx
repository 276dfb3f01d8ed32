import { Button } from "@mantine/core";
import { Link, useParams } from "react-router";
import { useCenters } from "../people/centers";
import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Page } from "../shell/Page";
import { Audit } from "./Audit";
import { Policy } from "./Policy";
import { Sharing } from "./Sharing";

export function CenterPage() {
  const id = Number(useParams().centerId);
  const centers = useCenters();
  const center = centers.data?.find((each) => each.id === id);
  const people = (
    <Button variant="default" component={Link} to="/people">
      People
    </Button>
  );
  return (
    <Page title={center?.name ?? "Center"} actions={people}>
      <Loaded query={centers}>
        {() =>
          center ? (
            <>
              <Policy center={center} />
              <Sharing centerId={id} />
              <Audit centerId={id} />
            </>
          ) : (
            <Empty title="You do not manage this center" />
          )
        }
      </Loaded>
    </Page>
  );
}
