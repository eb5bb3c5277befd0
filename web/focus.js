/** @type {(devices: Device[], links: Link[]) => Focus} */
export const focusOn = (devices, links) => ({
  devices: new Set(devices),
  links: new Map(links.map(link => [link, 1])),
  dead: [],
  meaning: 'selected',
});
