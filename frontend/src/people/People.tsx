import { Button, Table, Text } from "@mantine/core";

import { Link } from "react-router";
import { api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { usePerson } from "../session/session";
import { FormButton } from "../shared/Form";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { Page } from "../shell/Page";
import { Accounts } from "./Accounts";
import { useCenters, usePeople } from "./centers";
import { CenterFields } from "./Fields";

function Centers({ centers }: { centers: Schema<"Center">[] }) {
  const add = (
    <FormButton
      title="Add a center"
      submitLabel="Add"
      button={{ variant: "default" }}
      onSubmit={async ({ text }) => {
        await api.POST("/api/centers", { body: { name: text("name"), slug: text("slug") } });
        await refresh("centers");
      }}
    >
      <CenterFields />
    </FormButton>
  );
  return (
    <Section title="Centers" actions={usePerson().is_site_admin && add}>
      {centers.length === 0 ? (
        <Text size="sm">Slides and people belong to a center. Add your hospital here.</Text>
      ) : (
        <Table
          data={{
            head: ["Name", "Short name", "Manage"],
            body: centers.map((center) => [
              center.name,
              center.slug,
              <Button variant="subtle" size="compact-sm" component={Link} to={`/centers/${center.id}`}>
                Sign-in, sharing and audit trail
              </Button>,
            ]),
          }}
        />
      )}
    </Section>
  );
}

export function People() {
  const centers = useCenters();
  const people = usePeople();
  return (
    <Page title="Centers and people">
      <Loaded query={centers}>
        {(known) => (
          <>
            <Centers centers={known} />
            <Loaded query={people}>{(everyone) => <Accounts centers={known} people={everyone} />}</Loaded>
          </>
        )}
      </Loaded>
    </Page>
  );
}
