// An item's text, under the metadata that the owner chose to show.
import {h, quote} from '../kit/dom.js';
import {metadataList} from '../kit/widgets.js';

const LONG_TEXT = 280; // characters

export const reading = ({text, metadata}) =>
  h('div.reading', metadataList(metadata), quote(text.length > LONG_TEXT ? 'p.item.long' : 'p.item', text));
