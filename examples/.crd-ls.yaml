# This file makes examples/ a workspace of its own. docs/settings.md lists every setting.
unknownKinds: error
crossplaneVersion: 2
