"""Names to what they mean: catalogs to one toolbox, roles to grants, and the team to agents."""
