const MOST_HOSTS = 65536;

/** @type {(range: string) => string[]} */
function expandRange(range) {
  const [, first, last] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(range) || [];
  const length = Number(last || first) - Number(first) + 1;
  if (!(length >= 1 && length <= MOST_HOSTS)) throw new Error(`'${range}' is no range of hosts`);
  return Array.from({ length }, (_, i) => String(Number(first) + i).padStart(first.length, '0'));
}

/**
 * @param {string} list In Slurm's form, such as `node[08-11,20],login1`.
 * @returns {string[]}
 */
export function expandHostlist(list) {
  return (list.match(/(?:\[[^\]]*\]|[^,])+/g) || []).flatMap(item => {
    let names = [''];
    // Every second piece was between brackets.
    item
      .trim()
      .split(/\[([^\]]*)\]/)
      .forEach((piece, i) => {
        const choices = i % 2 ? piece.split(',').flatMap(expandRange) : [piece];
        if (names.length * choices.length > MOST_HOSTS) throw new Error(`'${item}' names too many hosts`);
        names = names.flatMap(name => choices.map(choice => name + choice));
      });
    return names;
  });
}
